create or replace function quarantine._review(
    p_file_id uuid,
    p_status text,
    p_revision int,
    p_caller quarantine.caller,
    p_reason text default null
)
returns json
language plpgsql
as $$
declare
    v_reason text := nullif(quarantine._trim(p_reason), '');
    v_action text := case p_status when 'accepted' then 'accept' else 'reject' end;
    v_before quarantine.files;
    v_file quarantine.files;
begin
    perform quarantine._require_right(p_caller, v_action);
    if length(v_reason) > 500 then
        raise exception 'the reason has % characters, and may have 500', length(v_reason)
            using errcode = 'LZ015', hint = 'Shorten it.';
    end if;
    v_before := quarantine._lock_file(p_file_id, p_revision, p_caller);

    update quarantine.files
    set review_status = p_status,
        reviewed_by = p_caller.actor,
        reviewed_at = now(),
        review_reason = v_reason,
        acceptance_revoked_at = null,
        revision = revision + 1
    where id = p_file_id and (
        quarantine._state_allows(files, v_action)
        or (viewable and v_reason is not null and v_reason is distinct from review_reason)
    )
    returning * into v_file;

    if not found then
        perform quarantine._require_viewable(v_before);
        return quarantine._file_json(v_before, p_caller);
    end if;
    perform quarantine._stage_file_event(
        v_file, p_caller, 'file.' || p_status, jsonb_build_object('reason_sha256', chain._digest(v_reason))
    );
    return quarantine._file_json(v_file, p_caller);
end;
$$;

comment on function quarantine._review is
'Accepts or rejects a viewable file. Repeating a decision changes nothing, unless it gives a new reason.';
