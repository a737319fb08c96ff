-- The shell passes {"key": <SHA-256 of the API key>, "claims": <a verified actor token's claims>}. Only the API role
-- may, or an operator could mint a key and act under any name.
create or replace function quarantine._authorize(
    p_caller jsonb,
    p_scope text
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_key record;
    v_claims jsonb := nullif(p_caller -> 'claims', 'null');
    v_roles jsonb;
    v_folders jsonb;
begin
    if p_caller is null then
        return quarantine._operator();
    elsif not chain._caller_has_role('api') then
        raise exception 'only the API may act for someone else'
            using errcode = 'LZ005', hint = 'Leave out the caller argument to act under your own login.';
    end if;

    select api_keys.id, api_keys.tenant, api_keys.scopes, tenants.roles_claim, tenants.folders_claim
    into v_key
    from quarantine.api_keys
    join quarantine.tenants on tenants.name = api_keys.tenant
    where api_keys.secret_sha256 = decode(p_caller ->> 'key', 'hex') and api_keys.revoked_at is null;

    if not found then
        raise exception 'the API key is unknown or revoked'
            using errcode = 'LZ001', hint = 'An operator makes keys with `lazaretto keys create`.';
    elsif p_scope <> all(v_key.scopes) then
        raise exception 'the API key lacks the scope %', p_scope
            using errcode = 'LZ002', hint = 'Use a key that has it.';
    elsif v_claims is null then
        return (v_key.tenant, 'key:' || v_key.id, 'key:' || v_key.id, false, '{}'::text[], null::text[]);
    elsif jsonb_typeof(v_claims -> 'sub') is distinct from 'string'
        or v_claims ->> 'sub' !~ '^[^[:cntrl:]]{1,255}$'
    then
        raise exception 'the actor token names nobody'
            using errcode = 'LZ003', hint = 'Its claim sub must be text of 1 to 255 characters.';
    end if;

    v_roles := quarantine._claim_value(v_claims, v_key.roles_claim);
    v_folders := quarantine._claim_value(v_claims, v_key.folders_claim);
    return (
        v_key.tenant,
        'key:' || v_key.id,
        v_claims ->> 'sub',
        true,
        quarantine._texts(v_roles),
        case when v_folders is not null then quarantine._texts(v_folders) end
    );
end;
$$;

comment on function quarantine._authorize is
'Says who is calling, and refuses a key that is unknown or lacks the scope. A null caller is an operator at psql.';
