-- Some official Heuristics names are real malware, so only these prefixes mean that a file was not read.
create or replace function quarantine._finding(
    p_pass quarantine.pass
)
returns text
language sql
immutable
as $$
    select case
        when p_pass.answer = 'stream_limit' then 'scan_stream_limit_exceeded'
        when p_pass.answer is distinct from 'found' then null
        when starts_with(p_pass.signature, 'Heuristics.Limits.Exceeded.') then 'scan_limits_exceeded'
        when p_pass.signature = 'Heuristics.XZ.DicSizeLimit' then 'scan_limits_exceeded'
        when starts_with(p_pass.signature, 'Heuristics.Encrypted.') then 'encrypted'
        when starts_with(p_pass.signature, 'Heuristics.Lazaretto.Unsupported.') then 'unsupported_container'
        else 'malware_detected'
    end;
$$;

comment on function quarantine._finding is
'The reason that clamd''s answer gives for holding a file, or null.';
