create or replace function quarantine.admit(p_uploads jsonb)
returns table (
    max_bytes bigint,
    object_key text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_upload record;
    v_authorized jsonb;
    v_caller quarantine.caller;
begin
    if current_setting('transaction_read_only')::boolean then
        raise exception 'the database is read-only, so no upload could be registered'
            using errcode = 'read_only_sql_transaction';
    end if;
    for v_upload in select * from jsonb_to_recordset(p_uploads) as (size_bytes bigint, declared jsonb, caller jsonb)
    loop
        if (v_upload.caller = v_authorized) is not true then
            v_caller := quarantine._authorize(v_upload.caller, 'upload', p_or_ticket => true);
            v_authorized := v_upload.caller;
        end if;
        -- A retry of the ticket's last upload must pass, although the ticket is used up.
        if v_caller.ticket_id is not null and v_upload.declared ->> 'idempotency_key' is null then
            perform quarantine._use_ticket(v_caller.ticket_id, p_files => 0);
        end if;
        max_bytes := quarantine._check_upload(v_upload.declared, v_upload.size_bytes, v_caller);
        -- A retry adds no file, so it must pass although the quota is used up.
        if v_upload.declared ->> 'idempotency_key' is null
            or (quarantine._by_idempotency_key(v_caller.tenant, v_upload.declared ->> 'idempotency_key')).id is null
        then
            perform quarantine._check_quota(v_caller.tenant, 1, coalesce(v_upload.size_bytes, 1));
        end if;
        object_key := quarantine._object_key();
        return next;
    end loop;
end;
$$;

comment on function quarantine.admit is
'Refuses uploads before their bytes are read, where that is possible. Each in the array has the fields declared, '
'caller and, if known, size_bytes. Each gets the most bytes to accept, and a fresh key to store them under.';
