create or replace function quarantine._may_recheck(p_file quarantine.files)
returns boolean
language sql
immutable
as $$
    select (p_file.scan_status in ('clean', 'skipped') or p_file.reason = 'unsupported_container') is true
        and p_file.deleted_at is null and p_file.bytes_removed_at is null
        and p_file.refused_at is null;
$$;

comment on function quarantine._may_recheck is
'Whether the file is still in a state that a recheck could change.';
