create or replace function quarantine.mark_reviewed(
    p_file_id uuid,
    p_revision int,
    p_caller jsonb
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'decide');
    v_before quarantine.files;
    v_file quarantine.files;
begin
    perform quarantine._require_right(v_caller, 'mark_reviewed');
    v_before := quarantine._lock_file(p_file_id, p_revision, v_caller);

    update quarantine.files
    set acceptance_revoked_at = null, revision = revision + 1
    where id = p_file_id and quarantine._state_allows(files, 'mark_reviewed')
    returning * into v_file;

    if found then
        perform quarantine._stage_file_event(v_file, v_caller, 'file.marked_reviewed');
        return quarantine._file_json(v_file, v_caller);
    elsif not v_before.final or v_before.deleted_at is not null then
        perform quarantine._require_viewable(v_before);
    end if;
    return quarantine._file_json(v_before, v_caller);
end;
$$;

comment on function quarantine.mark_reviewed is
'Records that a person has dealt with a revoked acceptance, and clears its flag. Repeating it changes nothing.';
