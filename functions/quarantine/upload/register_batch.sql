-- Bytes that differ from what was declared are registered all the same, so that they are scanned and any detection is
-- audited. They do not use up the idempotency key, which the corrected upload will bring again.
create or replace function quarantine.register_batch(p_uploads jsonb)
returns table (
    outcome text,
    file json
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off -- A plan cached while the tables were small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    v_upload record;
    v_authorized jsonb;
    v_caller quarantine.caller;
    v_new_file quarantine.new_file;
    v_new_files quarantine.new_file[] := array[]::quarantine.new_file[];
    v_mismatches text[];
    v_reserved text[] := array[]::text[];
    v_files quarantine.files[];
    v_file quarantine.files;
begin
    for v_upload in
        select * from jsonb_to_recordset(p_uploads)
            as (object_key text, size_bytes bigint, sha256 text, declared jsonb, caller jsonb, reserved boolean)
    loop
        if (v_upload.caller = v_authorized) is not true then
            v_caller := quarantine._authorize(v_upload.caller, 'upload', p_or_ticket => true);
            v_authorized := v_upload.caller;
        end if;
        perform quarantine._check_upload(v_upload.declared, v_upload.size_bytes, v_caller);
        outcome := quarantine._mismatch(
            (v_upload.declared ->> 'size')::bigint, decode(v_upload.declared ->> 'sha256', 'hex'),
            v_upload.size_bytes, decode(v_upload.sha256, 'hex')
        );
        v_mismatches := array_append(v_mismatches, outcome);
        if v_upload.reserved then
            v_reserved := v_reserved || v_upload.object_key;
        end if;
        v_new_files := v_new_files || quarantine._new_file(
            v_caller, v_upload.declared, v_upload.size_bytes, v_upload.object_key, v_upload.sha256,
            -- Anyone may have a ticket, so each ticket has its own idempotency keys. No header has a line break.
            case when outcome is null
                then coalesce(v_caller.ticket_id || e'\n', '') || (v_upload.declared ->> 'idempotency_key')
            end
        );
    end loop;

    v_files := quarantine._create_files(v_new_files);
    -- A replay makes no file, so its copy stays queued for removal.
    perform quarantine._cancel_removals(array(
        select object_key::text from unnest(v_files) where object_key = any(v_reserved)
    ));

    for v_index in 1..cardinality(v_new_files) loop
        v_new_file := v_new_files[v_index];
        v_file := v_files[v_index];
        outcome := coalesce(v_mismatches[v_index], 'created');
        if v_file.id is null then
            v_file := quarantine._by_idempotency_key((v_new_file.caller).tenant, v_new_file.idempotency_key);
            if v_file.sha256 <> decode(v_new_file.sha256, 'hex')
                or not quarantine._is_visible(v_file, v_new_file.caller)
            then
                raise exception 'this idempotency key was used for another file'
                    using errcode = 'LZ014', hint = 'Use a new key for each file, and the same key only to retry.';
            end if;
            outcome := 'replayed';
        end if;
        file := quarantine._file_json(v_file, v_new_file.caller);
        return next;
    end loop;
end;
$$;

comment on function quarantine.register_batch is
'Registers an array of uploads, all or none. Each has the fields object_key, size_bytes, sha256, declared and caller, '
'and reserved if its key went through reserve_objects. Each gets a row, in order.';
