create or replace function quarantine._create(
    p_caller quarantine.caller,
    p_declared jsonb,
    p_size_bytes bigint,
    p_object_key text,
    p_sha256 text,
    p_idempotency_key text default null,
    p_bulk_cause text default null
)
returns quarantine.files
language plpgsql
as $$
declare
    v_ticket quarantine.tickets;
    v_file quarantine.files;
begin
    -- Only now is it sure that no folder will be named: a form may do that after its file.
    if p_caller.folders is not null and p_declared ->> 'folder' is null then
        raise exception 'the actor may upload only to a folder'
            using errcode = 'LZ006', hint = 'Name a folder from the actor token''s folders claim.';
    elsif p_caller.ticket_id is not null then
        select * into v_ticket from quarantine.tickets where id = p_caller.ticket_id;
    end if;

    insert into quarantine.files (
        id, tenant, folder, name, uploaded_by, submitter, idempotency_sha256, ticket_types,
        declared_size, declared_sha256, declared_type, object_key, size_bytes, sha256, upload_state, due_at, bulk
    )
    values (
        quarantine._new_id(),
        p_caller.tenant,
        coalesce(p_declared ->> 'folder', v_ticket.folder),
        coalesce(p_declared ->> 'name', 'upload'),
        p_caller.actor,
        p_caller.submitter,
        sha256(convert_to(p_idempotency_key, 'UTF8')),
        v_ticket.types,
        (p_declared ->> 'size')::bigint,
        decode(p_declared ->> 'sha256', 'hex'),
        left(p_declared ->> 'type', 255),
        p_object_key,
        p_size_bytes,
        decode(p_sha256, 'hex'),
        case when p_object_key is null then 'receiving' else 'pending' end,
        case when p_object_key is not null then now() end,
        p_bulk_cause is not null
    )
    on conflict (tenant, idempotency_sha256) where idempotency_sha256 is not null do nothing
    returning * into v_file;

    if found then
        if p_caller.ticket_id is not null then
            perform quarantine._draw_ticket(p_caller.ticket_id, p_files => 1);
        end if;
        perform quarantine._announce(
            v_file,
            p_caller,
            case when p_object_key is null then 'file.upload_started' else 'file.uploaded' end,
            jsonb_build_object('cause', p_bulk_cause)
        );
    end if;
    return v_file;
end;
$$;

comment on function quarantine._create is
'Makes a checked upload a file: a pending one of a stored object, or without a key a resumable upload. Returns null '
'if the idempotency key is taken. With a cause, it waits behind live uploads.';
