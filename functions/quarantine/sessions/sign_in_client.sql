create or replace function quarantine.sign_in_client(p_tenant text)
returns table (
    tenant text,
    issuer text,
    client_id text,
    client_secret text,
    client_scopes text
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return query
    select tenants.name, tenants.issuer, tenants.client_id, tenants.client_secret, tenants.client_scopes
    from quarantine.tenants
    where tenants.name = lower(btrim(p_tenant)) and tenants.client_id is not null;

    if not found then
        raise exception 'no organisation of that name signs in here'
            using errcode = 'LZ003', hint = 'Check its spelling, or ask whoever gave you this address.';
    end if;
end;
$$;

comment on function quarantine.sign_in_client is
'The tenant''s OpenID Connect provider, and its client there.';
