-- A detection anywhere outranks a scan that failed, which outranks a part that nobody can read. Among equals the
-- innermost part is named, because clamd's answer for a container repeats its answer for what is inside.
create or replace function quarantine._combine_parts(
    p_pass quarantine.pass,
    p_hold_traits text[]
)
returns quarantine.pass
language plpgsql
immutable
as $$
declare
    c_worst_first constant text[] := array[
        'malware_detected', 'scan_engine_error', 'scan_limits_exceeded', 'encrypted', 'unsupported_container',
        'active_content'
    ];
    v_cause quarantine.seen_part := (
        null, null, null, null, p_pass.traits, p_pass.unread, p_pass.opaque, false, p_pass.answer, p_pass.signature
    );
    v_part quarantine.seen_part;
    v_reason text;
begin
    p_pass.part := null;
    if p_pass.answer not in ('ok', 'found') then
        p_pass.finding := quarantine._finding(p_pass.answer, null, null);
        return p_pass;
    end if;

    p_pass.finding := quarantine._part_reason(v_cause, p_hold_traits);
    if p_pass.parts <> '[]' then
        for v_part in
            select * from jsonb_populate_recordset(null::quarantine.seen_part, p_pass.parts) as part
            where num_nonnulls(part.unread, nullif(part.answer, 'ok')) > 0 or part.traits && p_hold_traits
        loop
            v_reason := quarantine._part_reason(v_part, p_hold_traits);
            if array_position(c_worst_first, v_reason) < coalesce(array_position(c_worst_first, p_pass.finding), 99)
                or (v_reason = p_pass.finding and v_cause.path is null)
            then
                v_cause := v_part;
                p_pass.finding := v_reason;
            end if;
        end loop;
    end if;

    p_pass.part := v_cause.path;
    p_pass.signature := case
        when quarantine._finding(v_cause.answer, v_cause.signature, v_cause.opaque) = p_pass.finding
            then v_cause.signature
    end;
    if p_pass.finding = 'scan_engine_error' then
        p_pass.answer := v_cause.answer;
        p_pass.finding := null;
    end if;
    return p_pass;
end;
$$;

comment on function quarantine._combine_parts is
'Folds the answers for a file and its parts into one: the pass with its finding, and the part and signature behind it.';
