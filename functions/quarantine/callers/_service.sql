create or replace function quarantine._service(
    p_name text
)
returns quarantine.caller
language sql
stable
as $$
    select null::text, session_user::text, 'lazaretto:' || p_name, false, '{}'::text[], null::text[], null::uuid;
$$;

comment on function quarantine._service is
'One of our own processes as the actor.';
