create or replace function chain.bind_logger(
    p_login text,
    p_family text,
    p_tenant text default 'default'
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_rule text;
begin
    perform chain._writable_family(p_family);
    if not exists (select from pg_roles where rolname = p_login) then
        raise exception 'there is no login %', p_login using errcode = 'LC007', hint = 'Create the role first.';
    end if;
    insert into chain.loggers (login, family, tenant) values (p_login, p_family, p_tenant)
    on conflict (login, family) do update set tenant = excluded.tenant;
    perform chain._stage_system_event(
        'chain.logger_bound', 'family/' || p_family, jsonb_build_object('login', p_login, 'tenant', p_tenant)
    );
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LC007');
end;
$$;

comment on function chain.bind_logger(text, text, text) is
'Lets a login that has the logger role write to one family, as one tenant.';
