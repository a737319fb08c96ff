create or replace function quarantine.retire_scanner(p_worker text)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    delete from quarantine.scanners where worker = p_worker;
end;
$$;

comment on function quarantine.retire_scanner is
'Forgets a worker that has shut down cleanly.';
