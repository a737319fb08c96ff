-- The shell passes {"key": <SHA-256 of the bearer token>, "claims": <a verified actor token's claims>}. For the
-- console, which has no key, it passes {"console": <those claims>} or {"session": <SHA-256 of the cookie>}. Only the
-- API role may do so, or an operator could act under any name.
create or replace function quarantine._authorize(
    p_caller jsonb,
    p_scope text,
    p_or_ticket boolean default false
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_key record;
begin
    if p_caller is null then
        return quarantine._operator();
    elsif not chain._caller_has_role('api') then
        raise exception 'only the API may act for someone else'
            using errcode = 'LZ005', hint = 'Leave out the caller argument to act under your own login.';
    elsif p_caller ? 'console' then
        return quarantine._console_person(p_caller -> 'console', p_scope);
    elsif p_caller ? 'session' then
        return quarantine._session_person(decode(p_caller ->> 'session', 'hex'), p_scope);
    end if;

    select id, tenant, scopes into v_key
    from quarantine.api_keys
    where secret_sha256 = decode(p_caller ->> 'key', 'hex') and revoked_at is null;

    if not found then
        return quarantine._ticket_holder(decode(p_caller ->> 'key', 'hex'), p_or_ticket);
    elsif p_scope <> all(v_key.scopes) then
        raise exception 'the API key lacks the scope %', p_scope
            using errcode = 'LZ002', hint = 'Use a key that has it.';
    elsif jsonb_typeof(p_caller -> 'claims') = 'object' then
        return quarantine._person(v_key.tenant, 'key:' || v_key.id, p_caller -> 'claims');
    end if;
    return (v_key.tenant, 'key:' || v_key.id, 'key:' || v_key.id, false, '{}'::text[], null::text[], null::uuid);
end;
$$;

comment on function quarantine._authorize is
'Says who is calling, and refuses a key that is unknown or lacks the scope. A null caller is an operator at psql. '
'An upload ticket passes only with p_or_ticket.';
