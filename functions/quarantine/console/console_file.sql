create or replace function quarantine.console_file(
    p_file_id uuid,
    p_caller jsonb,
    p_cursor text default null
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_file quarantine.files := quarantine._find_file(p_file_id, v_caller);
begin
    return json_build_object(
        'file', quarantine._file_json(v_file, v_caller),
        'standing', quarantine._display_status(v_file),
        'advice', quarantine._advice(v_file, v_caller),
        'actions', quarantine._actions(v_file, v_caller),
        'queued', v_file.due_at is not null,
        'no_fit_scanner', quarantine._no_fit_scanner(),
        'exposed', array(
            select actor from quarantine._downloaders(v_file.id, 51)
            where v_file.ever_infected and v_file.scan_status <> 'clean'
        ),
        'contents', quarantine.contents(p_file_id, p_caller, null, 100),
        'history', quarantine.history(p_file_id, p_caller, p_cursor, 100)
    );
end;
$$;

comment on function quarantine.console_file is
'A file''s page: the file, what can be done with it, a page each of its parts and history, and the first people to '
'warn if malware was found in it.';
