create or replace function quarantine._outcome(
    p_file quarantine.files,
    p_pass quarantine.pass,
    out retry text,
    out upload_state text,
    out scan_status text,
    out reason text
)
language plpgsql
stable
as $$
declare
    v_policy quarantine.policy := (select policy from quarantine.policy);
    v_scanner record;
    v_ours boolean := p_pass.size_bytes = p_file.size_bytes and decode(p_pass.sha256, 'hex') = p_file.sha256;
    v_last_attempt boolean := p_file.attempts >= v_policy.max_attempts;
    v_failure text;
begin
    select problem is null as fit, skips into v_scanner from quarantine.scanner_status where worker = p_file.claimed_by;
    if p_file.block_digests is null then
        v_failure := coalesce(
            quarantine._mismatch(
                p_file.declared_size, p_file.declared_sha256, p_pass.size_bytes, decode(p_pass.sha256, 'hex')
            ),
            case when quarantine._type_denied(p_pass.media_type, v_policy) then 'file_type_denied' end
        );
    end if;
    upload_state := 'complete';

    if p_pass.missing then
        scan_status := 'error'; reason := 'object_missing';
    elsif not v_ours and not p_file.misread then
        -- One bad read must neither fail an upload, which deletes it, nor condemn the stored copy.
        retry := 'misread';
    elsif v_failure is not null then
        upload_state := 'failed'; scan_status := 'pending'; reason := v_failure;
    elsif not v_ours then
        scan_status := 'error'; reason := 'identity_mismatch';
    elsif p_pass.answer = 'unscanned' and v_scanner.skips and not p_file.was_held then
        scan_status := 'skipped'; reason := 'scanning_off';
    elsif p_pass.answer = 'broken' then
        retry := 'fault';
    elsif p_pass.answer = 'unscanned'
        or v_scanner.fit is not true
        or num_nulls(p_pass.engine, p_pass.definitions, p_pass.definitions_at) > 0
        or p_pass.definitions_at < now() - v_policy.definitions_max_age
    then
        retry := 'outage';
    elsif p_pass.answer = 'ok' then
        scan_status := 'clean';
    elsif not v_last_attempt
        and (p_pass.answer = 'error' or starts_with(p_pass.signature, 'Heuristics.Limits.Exceeded.MaxScanTime'))
    then
        retry := 'fault';
    elsif p_pass.answer = 'error' then
        scan_status := 'error'; reason := 'scan_engine_error';
    else
        reason := quarantine._finding(p_pass);
        scan_status := case
            when reason = 'malware_detected' then 'infected'
            when v_policy.unscannable = 'block' then 'error'
            else 'skipped'
        end;
    end if;
end;
$$;

comment on function quarantine._outcome is
'The outcome table: the first row that matches wins. Gives the file''s new state, or else a cause for defer.';
