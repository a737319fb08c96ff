create or replace function quarantine.refuse(
    p_file_id uuid,
    p_reason text,
    p_revision int default null,
    p_caller jsonb default null
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'decide');
    v_reason text := quarantine._trim(p_reason);
    v_before quarantine.files;
    v_file quarantine.files;
begin
    perform quarantine._require_right(v_caller, 'refuse');
    v_before := quarantine._lock_file(p_file_id, p_revision, v_caller);
    if length(v_reason) not between 1 and 500 then
        raise exception 'the reason has % characters, and needs 1 to 500', length(v_reason)
            using errcode = 'LZ015', hint = 'Say why you refuse the file.';
    end if;

    update quarantine.files
    set refused_by = v_caller.actor, refused_at = now(), refusal_reason = v_reason, revision = revision + 1
    where id = p_file_id and quarantine._state_allows(files, 'refuse')
    returning * into v_file;

    if found then
        perform quarantine._stage_file_event(
            v_file, v_caller, 'file.refused', jsonb_build_object('reason_sha256', chain._digest(v_reason))
        );
        return quarantine._file_json(v_file, v_caller);
    elsif quarantine._is_blocked(v_before) then
        return quarantine._file_json(v_before, v_caller);
    elsif not v_before.final or v_before.deleted_at is not null then
        perform quarantine._require_viewable(v_before);
    end if;
    raise exception 'only a file that its scan has blocked can be refused'
        using errcode = 'LZ070', hint = 'Reject a viewable file instead.';
end;
$$;

comment on function quarantine.refuse is
'A supervisor says no to a blocked file, for good: it can no longer be released or scanned again. Repeating it '
'changes nothing.';
