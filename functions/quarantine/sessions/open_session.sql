-- An ID token only says that someone has just signed in, so its expiry does not limit the session.
create or replace function quarantine.open_session(
    p_claims jsonb,
    p_tenant text default null
)
returns table (
    secret text,
    seconds int
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_tenant quarantine.tenants;
    v_caller quarantine.caller;
    v_expires_at timestamptz;
begin
    if p_tenant is null then
        v_caller := quarantine._console_person(p_claims, 'read');
        seconds := 3600;
        v_expires_at := to_timestamp(least((p_claims ->> 'exp')::numeric, extract(epoch from now()) + seconds));
    else
        select * into v_tenant from quarantine.tenants
        where name = p_tenant and issuer = p_claims ->> 'iss'
            and client_id = any(quarantine._json_strings(p_claims -> 'aud'))
            and (tenant_claim is null
                or name = any(quarantine._json_strings(quarantine._claim_value(p_claims, tenant_claim))));
        if not found then
            raise exception 'your account does not belong to %', p_tenant
                using errcode = 'LZ005', hint = 'Sign in to your own organisation, or with another account.';
        end if;
        v_caller := quarantine._staff_member(p_tenant, p_claims, 'read');
        seconds := v_tenant.session_hours * 3600;
        v_expires_at := now() + make_interval(secs => seconds);
    end if;

    secret := quarantine._new_secret('lzs_');
    insert into quarantine.sessions (secret_sha256, tenant, claims, expires_at)
    values (sha256(convert_to(secret, 'UTF8')), v_caller.tenant, p_claims, v_expires_at);
    perform quarantine._remember_name(v_caller, p_claims);
    return next;
end;
$$;

comment on function quarantine.open_session is
'Opens a session for the verified claims of an actor token, or with p_tenant of an ID token from that tenant''s '
'provider. Returns the secret for the cookie, and how long to keep that.';
