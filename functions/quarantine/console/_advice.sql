create or replace function quarantine._advice(
    p_file quarantine.files,
    p_caller quarantine.caller
)
returns text
language sql
stable
as $$
    select case
        when quarantine._display_status(p_file) in ('infected_upload', 'receiving')
            then quarantine._display_status(p_file)
        when not p_file.final then case when p_file.ever_infected then 'pending_after_malware' else 'pending' end
        when not quarantine._is_blocked(p_file) then null
        when p_file.refused_at is not null then 'refused'
        when p_file.ever_infected and p_file.scan_status <> 'infected'
            then case when p_file.bytes_removed_at is null then 'earlier_malware' else 'earlier_malware_removed' end
        when p_file.bytes_removed_at is not null then 'bytes_gone'
        when p_file.scan_status in ('infected', 'error') then p_file.scan_status
        when quarantine._override_obstacle(p_file, null) is not null then 'never_released'
        when quarantine._override_obstacle(p_file, p_caller) is not null then 'own_upload'
        else 'releasable'
    end;
$$;

comment on function quarantine._advice is
'A code for what staff can do about a file that cannot be opened, or null. The console has the sentences.';
