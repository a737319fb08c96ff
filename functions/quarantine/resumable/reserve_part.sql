-- The key is noted before anything is written to it, so that a crash leaves no object that nothing will remove.
create or replace function quarantine.reserve_part(
    p_file_id uuid,
    p_offset bigint,
    p_caller jsonb
)
returns table (
    max_bytes bigint,
    object_key text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    c_max_parts constant int := 10000;
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
    v_upload quarantine.uploads := quarantine._lock_upload(p_file_id, p_offset, v_caller);
begin
    max_bytes := v_upload.size_bytes - v_upload.received;
    if max_bytes > 0 then
        update quarantine.uploads set parts = parts + 1 where file_id = p_file_id and parts < c_max_parts;
        if not found then
            raise exception 'an upload may take at most % requests', c_max_parts
                using errcode = 'LZ046', hint = 'Begin it again with larger chunks.';
        end if;
        object_key := quarantine._object_key();
        insert into quarantine.parts (object_key, file_id) values (reserve_part.object_key, p_file_id);
    end if;
    return next;
end;
$$;

comment on function quarantine.reserve_part is
'A key for the next part of an upload, and how many bytes are still to come. No key if none are.';
