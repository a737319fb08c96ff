create or replace function quarantine._lease_files(
    p_file_ids uuid[],
    p_worker text,
    p_lease interval
)
returns table (
    file_id uuid,
    token uuid,
    generation int,
    object_key text,
    size_bytes bigint,
    was_blocked boolean,
    alone boolean,
    part_keys text[],
    part_sizes bigint[],
    tenant text,
    leaves_a_slot boolean
)
language plpgsql
as $$
declare
    v_previous text;
begin
    for file_id, token, generation, object_key, size_bytes, was_blocked, alone, tenant in
        with claimed as (
            update quarantine.files
            set claim_token = gen_random_uuid(),
                claimed_by = p_worker,
                claimed_at = now(),
                due_at = now() + p_lease,
                attempts = attempts + 1
            where id = any(p_file_ids)
            returning id, claim_token, files.generation, files.object_key, files.size_bytes, files.was_blocked,
                attempts > 1, files.tenant
        )

        select * from claimed order by array_position(p_file_ids, id)
    loop
        if tenant is distinct from v_previous then
            leaves_a_slot := quarantine._leaves_a_slot(tenant);
            v_previous := tenant;
        end if;
        part_keys := null;
        part_sizes := null;
        if object_key is null then
            perform quarantine._discard_assemblies(file_id);
            select array_agg(parts.object_key order by start), array_agg(parts.size_bytes order by start)
            into part_keys, part_sizes
            from quarantine.parts
            where parts.file_id = _lease_files.file_id;
            object_key := quarantine._object_key(token);
            insert into quarantine.parts (object_key, file_id) values (_lease_files.object_key, _lease_files.file_id);
        end if;
        return next;
    end loop;
end;
$$;

comment on function quarantine._lease_files is
'Gives locked files to a worker, at the cost of an attempt, and returns them in the same order. A resumable upload '
'gets a new object key for each claim, in which to assemble its parts.';
