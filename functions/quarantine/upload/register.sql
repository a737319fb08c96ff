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
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload');
    v_key bytea := sha256(convert_to(p_declared ->> 'idempotency_key', 'UTF8'));
    v_file quarantine.files;
begin
    perform quarantine._check_upload(p_declared, p_size_bytes, v_caller);
    -- Only now is it sure that no folder will be named: a form may do that after its file.
    if v_caller.folders is not null and p_declared ->> 'folder' is null then
        raise exception 'the actor may upload only to a folder'
            using errcode = 'LZ006', hint = 'Name a folder from the actor token''s folders claim.';
    end if;
    outcome := quarantine._mismatch(
        (p_declared ->> 'size')::bigint, decode(p_declared ->> 'sha256', 'hex'), p_size_bytes, decode(p_sha256, 'hex')
    );

    insert into quarantine.files (
        id, tenant, folder, name, uploaded_by, submitter, idempotency_sha256,
        declared_size, declared_sha256, declared_type, object_key, size_bytes, sha256
    )
    values (
        quarantine._new_id(), v_caller.tenant, p_declared ->> 'folder', coalesce(p_declared ->> 'name', 'upload'),
        v_caller.actor, v_caller.submitter, case when outcome is null then v_key end,
        (p_declared ->> 'size')::bigint, decode(p_declared ->> 'sha256', 'hex'), left(p_declared ->> 'type', 255),
        p_object_key, p_size_bytes, decode(p_sha256, 'hex')
    )
    on conflict (tenant, idempotency_sha256) where idempotency_sha256 is not null do nothing
    returning * into v_file;

    if found then
        perform quarantine._announce(v_file, v_caller, 'file.uploaded');
        outcome := coalesce(outcome, 'created');
    else
        select * into v_file from quarantine.files where tenant = v_caller.tenant and idempotency_sha256 = v_key;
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
