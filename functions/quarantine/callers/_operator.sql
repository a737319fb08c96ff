create or replace function quarantine._operator()
returns quarantine.caller
language plpgsql
stable
as $$
begin
    if not chain._caller_has_role('operator') then
        raise exception 'the login % is not an operator', session_user
            using errcode = 'LZ005', hint = 'Grant it the operator role, or pass a caller.';
    end if;
    return (null::text, session_user::text, session_user::text, true, '{admin}'::text[], null::text[], null::uuid);
end;
$$;

comment on function quarantine._operator is
'The session''s own login as the actor, in every tenant. Refuses a login without the operator role.';
