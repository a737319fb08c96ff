create or replace function quarantine.history(
    p_file_id uuid,
    p_caller jsonb default null,
    p_cursor text default null,
    p_limit int default null
)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_file quarantine.files := quarantine._find_file(p_file_id, v_caller);
    v_limit int := quarantine._page_size(p_limit, 1000);
    v_page jsonb := chain._history_page('files', v_file.tenant, 'file/' || p_file_id, p_cursor, v_limit);
begin
    return jsonb_build_object('next', v_page -> 'next', 'items', array(
        select quarantine._redact(event, v_caller)
        from jsonb_array_elements(v_page -> 'items') as event
        order by event #> '{payload, data, revision}', event ->> 'received_at' collate "C"
    ));
end;
$$;

comment on function quarantine.history(uuid, jsonb, text, int) is
'A page of a file''s events in the order in which they happened, each with its chain position once it has one.';
