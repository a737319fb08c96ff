create or replace function chain.remote_unseen(p_application text)
returns setof text
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select remote_family from chain.families
    where application = p_application and (chain._instance(family)).instance_id is null;
$$;

comment on function chain.remote_unseen(text) is
'The families of an application that have no instance here yet, by their names there.';
