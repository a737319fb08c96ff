create or replace function quarantine._session_person(
    p_secret_sha256 bytea,
    p_scope text
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_session quarantine.sessions;
begin
    select * into v_session from quarantine.sessions where secret_sha256 = p_secret_sha256 and expires_at > now();
    if not found then
        raise exception 'your session has ended' using errcode = 'LZ003', hint = 'Sign in again.';
    end if;
    return quarantine._staff_member(v_session.tenant, v_session.claims, p_scope);
end;
$$;

comment on function quarantine._session_person is
'The person whose session this is. Refuses a session that has expired or was signed out of.';
