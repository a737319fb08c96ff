create or replace function quarantine.admit(
    p_declared jsonb,
    p_size_bytes bigint,
    p_caller jsonb
)
returns bigint
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return quarantine._check_upload(p_declared, p_size_bytes, quarantine._authorize(p_caller, 'upload'));
end;
$$;

comment on function quarantine.admit is
'Refuses an upload before its bytes are read, where that is possible. Returns the most bytes to accept.';
