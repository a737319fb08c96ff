create or replace function quarantine._service(p_name text)
returns quarantine.caller
language plpgsql
stable
as $$
begin
    return (null::text, session_user::text, 'lazaretto:' || p_name, false, '{}'::text[], null::text[], null::uuid);
end;
$$;

comment on function quarantine._service is
'The caller for one of Lazaretto''s own processes.';
