create or replace function quarantine.follow(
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
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
    v_file quarantine.files := quarantine._find_file(p_file_id, v_caller);
begin
    if v_file.submitter <> v_caller.submitter then
        return quarantine.show(p_file_id, p_caller);
    end if;
    return quarantine._file_json(v_file, v_caller);
end;
$$;

comment on function quarantine.follow is
'Shows a file to the key that uploaded it, so that waiting for a verdict needs no read scope.';
