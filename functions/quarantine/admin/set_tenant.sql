create or replace function quarantine.set_tenant(
    p_name text,
    p_changes jsonb
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_old quarantine.tenants;
    v_new quarantine.tenants;
    v_rule text;
begin
    select * into v_old from quarantine.tenants where name = p_name for no key update;
    if not found then
        raise exception 'there is no tenant %', p_name using errcode = 'LZ910', hint = 'See `lazaretto tenants list`.';
    end if;
    perform quarantine._require_known_settings(p_changes, to_jsonb(v_old) - 'name' - 'created_at');
    v_new := jsonb_populate_record(v_old, p_changes);
    if jsonb_typeof(p_changes -> 'role_names') = 'object' then
        v_new.role_names := jsonb_strip_nulls(v_old.role_names || v_new.role_names);
    end if;
    if v_new is not distinct from v_old then
        return;
    end if;

    update quarantine.tenants
    set require_actor = v_new.require_actor,
        issuer = v_new.issuer,
        audience = v_new.audience,
        jwks_url = v_new.jwks_url,
        jwks = v_new.jwks,
        roles_claim = v_new.roles_claim,
        role_names = v_new.role_names,
        folders_claim = v_new.folders_claim,
        client_id = v_new.client_id,
        client_secret = v_new.client_secret,
        client_scopes = v_new.client_scopes,
        tenant_claim = v_new.tenant_claim,
        session_hours = v_new.session_hours
    where name = p_name;
    perform quarantine._require_tenants_apart(v_new.issuer);
    if (v_new.issuer, v_new.audience, v_new.jwks_url, v_new.jwks, v_new.client_id, v_new.tenant_claim)
        is distinct from (v_old.issuer, v_old.audience, v_old.jwks_url, v_old.jwks, v_old.client_id, v_old.tenant_claim)
    then
        delete from quarantine.sessions where tenant = p_name;
    end if;

    perform quarantine._stage_event(
        p_name, quarantine._operator(), 'tenant.changed', 'tenant/' || p_name,
        to_jsonb(v_new) - '{name, created_at, jwks, client_secret}'::text[]
            || jsonb_build_object('jwks_sha256', chain._digest(v_new.jwks::text))
    );
exception
    when not_null_violation then
        raise exception 'require_actor, roles_claim, role_names, client_scopes and session_hours cannot be cleared'
            using errcode = 'LZ910', hint = 'Nothing was changed.';
    when data_exception then
        raise exception '%', sqlerrm using errcode = 'LZ910', hint = 'Nothing was changed.';
    when integrity_constraint_violation then
        get stacked diagnostics v_rule = constraint_name;
        perform chain._refuse_broken_rule(v_rule, 'LZ910');
end;
$$;

comment on function quarantine.set_tenant is
'Changes a tenant''s client_secret, or any setting in tenant_list. A null clears one. role_names changes only the '
'roles that it lists, as in {"supervisor": ["team-lead"]}. A change to whom it trusts ends its sessions.';
