create or replace function quarantine.delete(
    p_file_id uuid,
    p_revision int default null,
    p_caller jsonb default null
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'delete');
begin
    perform quarantine._lock_out_new_holds();
    perform quarantine._delete(quarantine._lock_file(p_file_id, p_revision, v_caller), v_caller);
end;
$$;

comment on function quarantine.delete is
'Erases a file''s name, folder, metadata, reasons and list of parts, and queues its bytes for removal. The row stays. '
'Repeating it changes nothing.';
