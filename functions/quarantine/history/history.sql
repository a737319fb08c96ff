create or replace function quarantine.history(
    p_file_id uuid,
    p_caller jsonb default null
)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_file quarantine.files := quarantine._find(p_file_id, v_caller);
begin
    return jsonb_build_object('items', array(
        select quarantine._redact(event, v_caller)
        from chain._history('files', v_file.tenant, 'file/' || p_file_id) as event
        order by event #> '{payload, data, revision}', event ->> 'received_at' collate "C"
    ));
end;
$$;

comment on function quarantine.history(uuid, jsonb) is
'A file''s events in the order in which they happened, each with its chain position once it has one.';
