create or replace function quarantine.actor_trust(p_caller jsonb)
returns table (
    issuer text,
    audience text,
    jwks_url text,
    jwks jsonb
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, null);
begin
    return query
    select tenants.issuer, tenants.audience, tenants.jwks_url, tenants.jwks
    from quarantine.tenants
    where tenants.name = v_caller.tenant and tenants.audience is not null;

    if not found then
        raise exception 'this tenant accepts no actor tokens yet'
            using errcode = 'LZ003', hint = 'An operator names the issuer with `lazaretto tenants set`.';
    end if;
end;
$$;

comment on function quarantine.actor_trust is
'What an actor token must match to count for the key''s tenant.';
