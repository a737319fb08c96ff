create or replace function quarantine._advice(
    p_file quarantine.files,
    p_caller quarantine.caller
)
returns text
language sql
stable
as $$
    select case
        when quarantine._display_status(p_file) = 'infected_upload'
            then 'Nobody can release it. Do not have the same file sent again: ask the sender for a clean copy.'
        when quarantine._display_status(p_file) = 'receiving'
            then 'It will be scanned once the sender has sent all of it.'
        when not p_file.final and p_file.ever_infected
            then 'An earlier scan found malware in it. Nobody can open it unless the new scan is clean.'
        when not p_file.final then 'Nobody can open it until the scan has passed.'
        when not quarantine._is_blocked(p_file) then null
        when p_file.ever_infected and p_file.scan_status <> 'infected' and p_file.bytes_removed_at is null
            then 'An earlier scan found malware in it, so only a clean scan can release it. A supervisor can scan it '
                'again.'
        when p_file.ever_infected and p_file.scan_status <> 'infected'
            then 'An earlier scan found malware in it, and its contents have been removed. Ask for a clean copy.'
        when p_file.bytes_removed_at is not null then 'Its contents have been removed. Ask the sender for a new copy.'
        when p_file.scan_status = 'infected'
            then 'Nobody can release it. Ask the sender for a clean copy. If the detection may be wrong, a supervisor '
                'can scan it again once the definitions have been updated.'
        when p_file.scan_status = 'error' then 'Nobody can release it, but a supervisor can scan it again.'
        when quarantine._override_obstacle(p_file, null) is not null then 'Policy lets nobody release such a file.'
        when quarantine._override_obstacle(p_file, p_caller) is not null
            then 'You uploaded it, so you cannot release it. Another person, a supervisor, can.'
        else 'A supervisor who knows that it is safe can release it, under their own name.'
    end;
$$;

comment on function quarantine._advice is
'What staff can do about a file that cannot be opened, or null.';
