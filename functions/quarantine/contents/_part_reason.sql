create or replace function quarantine._part_reason(
    p_part quarantine.seen_part,
    p_hold_traits text[]
)
returns text
language sql
immutable
as $$
    select case
        when quarantine._finding(p_part.answer, p_part.signature, p_part.opaque) = 'malware_detected'
            then 'malware_detected'
        when p_part.answer in ('error', 'broken') then 'scan_engine_error'
        when p_part.unread is not null then p_part.unread
        when p_part.answer in ('stream_limit', 'unsent') then 'scan_limits_exceeded'
        else coalesce(
            quarantine._finding(p_part.answer, p_part.signature, p_part.opaque),
            case when p_part.traits && p_hold_traits then 'active_content' end
        )
    end;
$$;

comment on function quarantine._part_reason is
'Why one part, taken alone, is not clean. Null if it is.';
