-- Some official Heuristics names are real malware, so only the names below mean anything else.
create or replace function quarantine._finding(
    p_answer text,
    p_signature text,
    p_opaque boolean
)
returns text
language sql
immutable
as $$
    select case
        when p_answer = 'stream_limit' then 'scan_stream_limit_exceeded'
        when p_answer is distinct from 'found' then null
        when p_signature ^@ 'Heuristics.Limits.Exceeded.' or p_signature ^@ 'Lazaretto.LimitBesideAlert'
            or p_signature in ('Heuristics.XZ.DicSizeLimit', 'Heuristics.Zip.OverlappingFiles')
            then 'scan_limits_exceeded'
        -- Our own signatures guess from a few bytes. They count only where the unpacker could not look.
        when p_signature ^@ 'Second.Lazaretto.OnlyAlert.Unsupported'
            then case when p_opaque then 'unsupported_container' end
        when p_signature ^@ 'Second.Lazaretto.OnlyAlert.Encrypted' then case when p_opaque then 'encrypted' end
        -- This fires on genuine mail with tracking links, and a link is not malware.
        when p_signature ^@ 'Second.Lazaretto.OnlyAlert.Phishing' then null
        -- Only a second scan that reaches its end gives those three. Without one, an alert may hide a limit.
        when p_signature ^@ any('{
            Heuristics.Lazaretto., Heuristics.Encrypted.Lazaretto., Heuristics.Phishing., Lazaretto.OnlyAlert.
        }') then 'scan_limits_exceeded'
        when p_signature ^@ 'Heuristics.Encrypted.' or p_signature ^@ 'Lazaretto.EncryptedBesideAlert' then 'encrypted'
        else 'malware_detected'
    end;
$$;

comment on function quarantine._finding is
'The reason that one answer of clamd gives for blocking a file, or null.';
