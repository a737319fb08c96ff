create or replace function chain.begin_genesis()
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_instance chain.instances;
begin
    for v_instance in
        insert into chain.instances (family)
        select family from chain.families
        where application is null and family not in (select family from chain.instances)
        order by family
        on conflict do nothing
        returning *
    loop
        perform chain._open_epoch(chain._first_epoch(v_instance));
    end loop;
end;
$$;

comment on function chain.begin_genesis() is
'Gives each new family an instance, a first epoch and its heads. The epoch waits for its confirmed genesis anchor.';
