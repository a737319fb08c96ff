create or replace function quarantine._settle_recheck(
    p_pass quarantine.pass,
    p_policy quarantine.policy
)
returns text
language plpgsql
as $$
declare
    v_file quarantine.files;
    v_recheck quarantine.rechecks;
    v_status text := quarantine._status_for(p_pass.finding, p_policy);
begin
    select * into v_file from quarantine.files
    where id = p_pass.file_id and generation = p_pass.generation and quarantine._may_recheck(files)
    for no key update;
    select * into v_recheck from quarantine.rechecks
    where file_id = v_file.id and claim_token = p_pass.token
    for update;

    if not found then
        return 'stale';
    elsif p_pass.answer = 'broken' then
        return quarantine._defer_recheck(v_file.id, p_pass.token, quarantine._retry_cause(p_pass));
    elsif not quarantine._read_matches_stored(v_file, p_pass) or p_pass.answer = 'error'
        or (v_recheck.judges_again and v_recheck.attempts < p_policy.max_attempts
            and p_pass.signature ^@ 'Heuristics.Limits.Exceeded.MaxScanTime')
    then
        return quarantine._defer_recheck(v_file.id, p_pass.token, 'fault');
    elsif not quarantine._scan_is_trusted(v_recheck.claimed_by, p_pass) then
        return quarantine._defer_recheck(v_file.id, p_pass.token, 'outage');
    elsif v_recheck.judges_again and (v_status, p_pass.finding, p_pass.part, p_pass.media_type)
        is not distinct from (v_file.scan_status, v_file.reason, v_file.part, v_file.media_type)
    then
        perform quarantine._store_contents(v_file.id, p_pass);
    elsif v_recheck.judges_again or v_status = 'infected' then
        delete from quarantine.deletions where file_id = v_file.id;
        perform quarantine._record_verdicts(
            array[(v_file, 'complete', v_status, p_pass.finding, p_pass, true)::quarantine.verdict]
        );
        -- Only new definitions count towards a pause, not what the unpacker finds in files scanned without it.
        if not v_recheck.judges_again then
            perform quarantine._count_recheck_detection();
        end if;
        return v_status;
    end if;
    perform quarantine._schedule_rechecks(array[v_file], p_pass, now());
    return 'unchanged';
end;
$$;

comment on function quarantine._settle_recheck is
'Takes the facts of a recheck. The file changes only if malware is found in the stored bytes, or if it was last '
'scanned without the unpacker. Returns the new scan status, unchanged, deferred or stale.';
