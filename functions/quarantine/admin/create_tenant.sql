create or replace function quarantine.create_tenant(p_name text)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_rule text;
begin
    insert into quarantine.tenants (name) values (p_name) on conflict (name) do nothing;
    if not found then
        raise exception 'the tenant % exists already', p_name using errcode = 'LZ910', hint = 'Choose another name.';
    end if;
    perform quarantine._stage_event(p_name, quarantine._operator(), 'tenant.created', 'tenant/' || p_name, '{}');
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LZ910');
end;
$$;

comment on function quarantine.create_tenant is
'Adds a tenant.';
