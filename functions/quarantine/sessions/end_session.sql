create or replace function quarantine.end_session(p_secret_sha256 bytea)
returns void
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    delete from quarantine.sessions where secret_sha256 = p_secret_sha256;
$$;

comment on function quarantine.end_session is
'Ends a session, so that no copy of its cookie works.';
