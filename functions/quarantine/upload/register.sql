-- Bytes that differ from what was declared are registered all the same, so that they are scanned and any detection is
-- audited. They do not use up the idempotency key, which the corrected upload will bring again.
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
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
    -- The public holds tickets, so each has keys of its own. No header can hold the line break.
    v_key text := coalesce(v_caller.ticket_id || e'\n', '') || (p_declared ->> 'idempotency_key');
    v_file quarantine.files;
begin
    perform quarantine._check_upload(p_declared, p_size_bytes, v_caller);
    outcome := quarantine._mismatch(
        (p_declared ->> 'size')::bigint, decode(p_declared ->> 'sha256', 'hex'), p_size_bytes, decode(p_sha256, 'hex')
    );
    v_file := quarantine._create(
        v_caller, p_declared, p_size_bytes, p_object_key, p_sha256, case when outcome is null then v_key end
    );

    if v_file.id is not null then
        outcome := coalesce(outcome, 'created');
    else
        v_file := quarantine._by_idempotency_key(v_caller.tenant, v_key);
        if v_file.sha256 <> decode(p_sha256, 'hex') or not quarantine._visible(v_file, v_caller) then
            raise exception 'this idempotency key was used for another file'
                using errcode = 'LZ014', hint = 'Use a new key for each file, and the same key only to retry.';
        end if;
        outcome := 'replayed';
    end if;
    file := quarantine._present(v_file, v_caller);
    return next;
end;
$$;

comment on function quarantine.register is
'Queues a stored object for its scan. p_declared may hold name, folder, size, sha256, type and idempotency_key. The '
'outcome is created, replayed, size_mismatch or checksum_mismatch.';
