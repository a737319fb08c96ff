create or replace function quarantine._is_blocked(p_file quarantine.files)
returns boolean
language sql
immutable
as $$
    select p_file.scan_status <> 'pending' and not p_file.viewable and p_file.deleted_at is null;
$$;

comment on function quarantine._is_blocked is
'Whether a verdict keeps the file from being opened. The index files_blocked has the same predicate.';
