create or replace function quarantine.tenant_policy(
    p_tenant text,
    p_caller jsonb default null
)
returns table (
    setting text,
    value jsonb,
    source text
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_tenant text := coalesce(
        (quarantine._authorize(p_caller, 'read')).tenant, (quarantine._operator_in(p_tenant)).tenant
    );
    v_common jsonb := (select quarantine._settings_json(policy) from quarantine.policy);
    v_in_force jsonb := quarantine._settings_json(quarantine._policy_of(v_tenant));
    v_own jsonb := (select settings from quarantine.tenant_policies where tenant = v_tenant);
    v_wanted jsonb := (select quarantine._settings_json(jsonb_populate_record(policy, v_own)) from quarantine.policy);
begin
    return query
    select name, v_in_force -> name, case
        when v_own ? name is not true then 'installation'
        when v_in_force -> name = v_common -> name and not v_wanted -> name @> (v_common -> name) then 'installation'
        when name in ('allowed_types', 'denied_types', 'hold_traits') and v_common -> name <> '[]' then 'both'
        else 'tenant'
    end
    from unnest(quarantine._tenant_settings()) as name;
end;
$$;

comment on function quarantine.tenant_policy is
'The settings that a tenant can have of its own, each with the value in force and where that comes from: tenant, '
'installation or both. A key gets those of its own tenant.';
