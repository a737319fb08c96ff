create or replace function quarantine._status_for(
    p_finding text,
    p_policy quarantine.policy
)
returns text
language sql
immutable
as $$
    select case
        when p_finding is null then 'clean'
        when p_finding = 'malware_detected' then 'infected'
        when p_finding <> 'active_content' and p_policy.unscannable = 'block' then 'error'
        else 'skipped'
    end;
$$;

comment on function quarantine._status_for is
'The scan status that follows from a trusted scan''s finding.';
