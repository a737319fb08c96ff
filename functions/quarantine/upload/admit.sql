create or replace function quarantine.admit(
    p_declared jsonb,
    p_size_bytes bigint,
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
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
begin
    -- A retry may come after the ticket's last file.
    if v_caller.ticket_id is not null and p_declared ->> 'idempotency_key' is null then
        perform quarantine._draw_ticket(v_caller.ticket_id, p_files => 0);
    end if;
    return query select quarantine._check_upload(p_declared, p_size_bytes, v_caller), quarantine._object_key();
end;
$$;

comment on function quarantine.admit is
'Refuses an upload before its bytes are read, where that is possible. Returns the most bytes to accept, and a fresh '
'key to store them under.';
