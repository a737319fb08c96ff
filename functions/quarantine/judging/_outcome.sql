create or replace function quarantine._outcome(
    p_file quarantine.files,
    p_pass quarantine.pass,
    p_policy quarantine.policy,
    out read_matches boolean,
    out retry text,
    out upload_state text,
    out scan_status text,
    out reason text,
    out part text
)
language plpgsql
stable
as $$
declare
    v_last_attempt boolean := p_file.attempts >= p_policy.max_attempts;
    v_failure text;
    v_denied_part text;
begin
    read_matches := quarantine._read_matches_stored(p_file, p_pass);
    if p_file.block_digests is null then
        v_failure := coalesce(
            quarantine._mismatch(
                p_file.declared_size, p_file.declared_sha256, p_pass.size_bytes, decode(p_pass.sha256, 'hex')
            ),
            case when quarantine._type_denied(p_pass.media_type, p_pass.type_names, p_file.ticket_types)
                or quarantine._type_denied(
                    p_pass.media_type, p_pass.type_names, p_policy.allowed_types, p_policy.denied_types
                )
                or p_policy.allowed_types <> '{}' and quarantine._type_denied(
                    p_pass.media_type, p_pass.type_names, (select allowed_types from quarantine.policy)
                )
                then 'file_type_denied'
            end
        );
        if v_failure is null then
            v_denied_part := quarantine._denied_part(p_pass, p_policy.denied_types);
            v_failure := case when v_denied_part is not null then 'file_type_denied' end;
        end if;
    end if;
    upload_state := 'complete';

    if p_pass.missing then
        scan_status := 'error'; reason := 'object_missing';
    elsif not read_matches and not p_file.misread then
        -- One bad read must neither fail an upload, which deletes it, nor condemn the stored copy.
        retry := 'misread';
    elsif v_failure is not null then
        upload_state := 'failed'; scan_status := 'pending'; reason := v_failure; part := v_denied_part;
    elsif not read_matches then
        scan_status := 'error'; reason := 'identity_mismatch';
    elsif p_pass.answer = 'unscanned' and not p_file.was_blocked
        and (select skips from quarantine.scanner_status where worker = p_file.claimed_by)
    then
        scan_status := 'skipped'; reason := 'scanning_off';
    elsif p_pass.answer = 'broken' then
        retry := quarantine._retry_cause(p_pass);
    elsif not quarantine._scan_is_trusted(p_file.claimed_by, p_pass) then
        retry := 'outage';
    elsif not v_last_attempt
        and (p_pass.answer = 'error' or starts_with(p_pass.signature, 'Heuristics.Limits.Exceeded.MaxScanTime'))
    then
        retry := 'fault';
    elsif p_pass.answer = 'error' then
        scan_status := 'error'; reason := 'scan_engine_error';
    else
        scan_status := quarantine._status_for(p_pass.finding, p_policy); reason := p_pass.finding; part := p_pass.part;
    end if;
end;
$$;

comment on function quarantine._outcome is
'The outcome table: the first row that matches wins. Gives the file''s new state, or else a cause for defer.';
