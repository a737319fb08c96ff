create or replace function quarantine._create_files(
    p_new_files quarantine.new_file[],
    p_bulk_cause text default null
)
returns quarantine.files[]
language plpgsql
as $$
declare
    v_created record;
    v_added record;
    v_files quarantine.files[] := array_fill(null::quarantine.files, array[cardinality(p_new_files)]);
    v_events quarantine.event[];
begin
    -- Idempotency keys, tickets and quotas are locked in sorted order, so that two batches cannot deadlock.
    for v_created in
        with created as (
            insert into quarantine.files (
                id, tenant, folder, name, uploaded_by, submitter, idempotency_sha256, ticket_types, declared_size,
                declared_sha256, declared_type, object_key, size_bytes, sha256, upload_state, due_at, bulk,
                metadata, uploaded_as_staff
            )
            select
                new_file.id,
                (caller).tenant,
                coalesce(declared ->> 'folder', ticket.folder),
                coalesce(declared ->> 'name', 'upload'),
                (caller).actor,
                (caller).submitter,
                sha256(convert_to(idempotency_key, 'UTF8')),
                ticket.types,
                (declared ->> 'size')::bigint,
                decode(declared ->> 'sha256', 'hex'),
                left(declared ->> 'type', 255),
                object_key,
                size_bytes,
                decode(new_file.sha256, 'hex'),
                case when object_key is null then 'receiving' else 'pending' end,
                case when object_key is not null then now() end,
                p_bulk_cause is not null,
                coalesce(ticket.metadata, declared -> 'metadata', '{}'),
                (caller).roles <> '{}'
            from unnest(p_new_files) as new_file
            left join lateral (
                select folder, types, metadata from quarantine.tickets where id = (caller).ticket_id limit 1
            ) as ticket on true
            order by (caller).tenant, idempotency_key collate "C", new_file.id
            on conflict (tenant, idempotency_sha256) where idempotency_sha256 is not null do nothing
            returning id, files as file
        )

        select file, caller, ordinality
        from created
        join unnest(p_new_files) with ordinality using (id)
        order by (caller).ticket_id
    loop
        if (v_created.caller).ticket_id is not null then
            perform quarantine._use_ticket((v_created.caller).ticket_id, p_files => 1);
        end if;
        v_files[v_created.ordinality] := v_created.file;
        v_events := v_events || quarantine._file_event(
            v_created.file,
            v_created.caller,
            case when (v_created.file).object_key is null then 'file.upload_started' else 'file.uploaded' end,
            jsonb_build_object('cause', p_bulk_cause)
        );
    end loop;
    for v_added in
        select tenant, count(*) as files, sum(size_bytes)::bigint as bytes from unnest(v_files)
        where id is not null group by tenant order by tenant
    loop
        -- An adopted object is stored already, and refusing it would lose it.
        if p_bulk_cause = 'adopted' then
            perform quarantine._share_quota(v_added.tenant, v_added.files, v_added.bytes, p_refuse => false);
        else
            perform quarantine._take_quota(v_added.tenant, v_added.files, v_added.bytes);
        end if;
    end loop;
    perform quarantine._stage_events(v_events);
    return v_files;
end;
$$;

comment on function quarantine._create_files is
'Inserts the files and returns them in order, with a null where the idempotency key is taken. With p_bulk_cause they '
'are scanned after live uploads.';
