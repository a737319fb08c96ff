create or replace function quarantine.override(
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
    v_obstacle text;
    v_file quarantine.files;
begin
    perform quarantine._require_right(v_caller, 'override');
    v_obstacle := quarantine._override_obstacle(quarantine._lock_file(p_file_id, p_revision, v_caller), v_caller);
    if v_obstacle = 'you uploaded it' then
        raise exception 'the uploader of a file cannot release it'
            using errcode = 'LZ007', hint = 'Ask another supervisor.';
    elsif length(v_reason) not between 8 and 500 then
        raise exception 'the reason has % characters, and needs 8 to 500', length(v_reason)
            using errcode = 'LZ015', hint = 'Say how you know that the file is safe.';
    elsif v_obstacle is not null then
        raise exception 'the file cannot be overridden: %', v_obstacle
            using errcode = 'LZ025', hint = 'Only a skipped file that was never infected can be, and only once.';
    end if;

    update quarantine.files
    set overridden_by = v_caller.actor, overridden_at = now(), override_reason = v_reason, revision = revision + 1
    where id = p_file_id
    returning * into v_file;
    perform quarantine._stage_file_event(
        v_file, v_caller, 'file.scan_overridden', jsonb_build_object('reason_sha256', chain._digest(v_reason))
    );
    return quarantine._file_json(v_file, v_caller);
end;
$$;

comment on function quarantine.override is
'A supervisor who did not upload it takes responsibility for a skipped file, which makes it viewable.';
