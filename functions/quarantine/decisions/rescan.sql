create or replace function quarantine.rescan(
    p_file_id uuid,
    p_revision int default null,
    p_caller jsonb default null
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'rescan');
    v_before quarantine.files;
    v_file quarantine.files;
begin
    -- An application may rescan in its own name. A person needs the role.
    if v_caller.is_person then
        perform quarantine._require_right(v_caller, 'rescan');
    end if;
    v_before := quarantine._lock_file(p_file_id, p_revision, v_caller);
    v_file := quarantine._requeue(v_before, v_caller, 'rescan', p_bulk => false);
    if v_file.id is not null then
        return quarantine._file_json(v_file, v_caller);
    elsif not v_before.final then
        raise exception 'the file is already waiting for its scan' using errcode = 'LZ021', hint = 'Wait for it.';
    elsif v_before.refused_at is not null and v_before.deleted_at is null then
        raise exception 'the file was refused' using errcode = 'LZ022', hint = 'That is final. Upload it again.';
    end if;
    raise exception 'the file''s bytes are gone' using errcode = 'LZ026', hint = 'Upload it again.';
end;
$$;

comment on function quarantine.rescan is
'Scans a settled file again. It loses its override and acceptance, and is not viewable until the new verdict.';
