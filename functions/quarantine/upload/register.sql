create or replace function quarantine.register(
    p_object_key text,
    p_size_bytes bigint,
    p_sha256 text,
    p_declared jsonb,
    p_caller jsonb
)
returns table (
    outcome text,
    file json
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return query select * from quarantine.register_batch(jsonb_build_array(jsonb_build_object(
        'object_key', p_object_key, 'size_bytes', p_size_bytes, 'sha256', p_sha256,
        'declared', p_declared, 'caller', p_caller
    )));
end;
$$;

comment on function quarantine.register is
'Queues a stored object for its scan. p_declared may hold name, folder, size, sha256, type and idempotency_key. The '
'outcome is created, replayed, size_mismatch or checksum_mismatch.';
