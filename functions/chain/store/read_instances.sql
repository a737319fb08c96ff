create or replace function chain.read_instances()
returns table (
    family text,
    instance_id uuid
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select family, (chain._instance(family)).instance_id from chain.families where application is null;
$$;

comment on function chain.read_instances() is
'Every family, with the instance under which its anchors are written now.';
