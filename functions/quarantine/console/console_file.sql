create or replace function quarantine.console_file(
    p_file_id uuid,
    p_caller jsonb
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_file quarantine.files := quarantine._find(p_file_id, v_caller);
begin
    return json_build_object(
        'file', quarantine._present(v_file, v_caller),
        'standing', quarantine._standing(v_file),
        'advice', quarantine._advice(v_file, v_caller),
        'actions', quarantine._actions(v_file, v_caller),
        'exposed', array(select actor from quarantine._downloaders(v_file) where v_file.scan_status = 'infected'),
        'history', quarantine.history(p_file_id, p_caller) -> 'items'
    );
end;
$$;

comment on function quarantine.console_file is
'A file''s page: the file, what can be done with it, its history, and who downloaded it if it is infected.';
