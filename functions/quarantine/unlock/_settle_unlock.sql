create or replace function quarantine._settle_unlock(p_pass quarantine.pass)
returns text
language plpgsql
as $$
declare
    v_file quarantine.files;
    v_unlock quarantine.unlocks;
    v_policy quarantine.policy;
    v_pass quarantine.pass := jsonb_populate_record(p_pass, quarantine._forgive_encryption(to_jsonb(p_pass)));
    v_status text;
begin
    select * into v_file from quarantine.files where id = p_pass.file_id for no key update;
    select * into v_unlock from quarantine.unlocks
    where file_id = v_file.id and claim_token = p_pass.token and status = 'running'
    for update;
    if not found then
        return 'stale';
    elsif p_pass.unfinished = 'unstarted' then
        update quarantine.unlocks set claim_token = null where file_id = v_file.id;
        return 'deferred';
    end if;

    v_policy := quarantine._policy_of(v_file.tenant);
    v_pass.parts := (
        select coalesce(jsonb_agg(quarantine._forgive_encryption(value) order by ordinality), '[]')
        from jsonb_array_elements(p_pass.parts) with ordinality
    );
    v_pass := quarantine._combine_parts(v_pass, v_policy.hold_traits);
    v_status := case
        when v_pass.unfinished = 'timeout' then 'limits_exceeded'
        when v_pass.unfinished is not null or (v_pass.answer in ('ok', 'found', 'stream_limit')) is not true
            or not quarantine._read_matches_stored(v_file, v_pass)
            or not quarantine._scan_is_trusted(v_unlock.worker, v_pass)
            or v_file.generation <> v_unlock.generation or num_nonnulls(v_file.deleted_at, v_file.bytes_removed_at) > 0
            then 'interrupted'
        when v_pass.finding = 'malware_detected' then 'opened'
        -- Someone has decided on the file meanwhile, which only a detection overrules.
        when not quarantine._state_allows(v_file, 'unlock') then 'interrupted'
        when v_pass.finding in ('scan_limits_exceeded', 'scan_stream_limit_exceeded') then 'limits_exceeded'
        when v_pass.wrong_password then 'wrong_password'
        when v_pass.finding = 'encrypted' or v_pass.unlocked is not true then 'unsupported'
        when quarantine._denied_part(v_pass, v_policy.denied_types) is not null then 'type_denied'
        else 'opened'
    end;
    update quarantine.unlocks set status = v_status, sealed_password = null where file_id = v_file.id;
    if v_status <> 'opened' then
        return 'unchanged';
    end if;

    v_status := quarantine._status_for(v_pass.finding, v_policy);
    delete from quarantine.deletions where file_id = v_file.id;
    perform quarantine._record_verdicts(
        array[(v_file, 'complete', v_status, v_pass.finding, v_pass, true)::quarantine.verdict]
    );
    return v_status;
end;
$$;

comment on function quarantine._settle_unlock is
'Takes the facts of a pass with a password. The file gets a new verdict if the password opened all of it, or if '
'malware was found. Returns the new scan status, unchanged, deferred or stale.';
