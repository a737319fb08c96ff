create or replace function quarantine._settle_recheck(
    p_pass quarantine.pass
)
returns text
language plpgsql
as $$
declare
    v_file quarantine.files;
    v_worker text;
begin
    select * into v_file from quarantine.files
    where id = p_pass.file_id and generation = p_pass.generation
        and scan_status in ('clean', 'skipped') and deleted_at is null
    for no key update;
    select claimed_by into v_worker from quarantine.rechecks
    where file_id = v_file.id and claim_token = p_pass.token
    for update;

    if not found then
        return 'stale';
    elsif p_pass.answer = 'broken' then
        return quarantine._defer_recheck(v_file.id, p_pass.token, quarantine._blame(p_pass));
    elsif not quarantine._ours(v_file, p_pass) or p_pass.answer = 'error' then
        return quarantine._defer_recheck(v_file.id, p_pass.token, 'fault');
    elsif not quarantine._trusted(v_worker, p_pass) then
        return quarantine._defer_recheck(v_file.id, p_pass.token, 'outage');
    elsif quarantine._finding(p_pass) is distinct from 'malware_detected' then
        perform quarantine._plan_rechecks(array[v_file], p_pass, now());
        return 'unchanged';
    end if;
    perform quarantine._conclude(
        array[(v_file, 'complete', 'infected', 'malware_detected', p_pass, true)::quarantine.ending]
    );
    perform quarantine._count_recheck_detection();
    return 'infected';
end;
$$;

comment on function quarantine._settle_recheck is
'Takes the facts of a recheck. Only a detection in our own bytes changes the file. Returns infected, unchanged, '
'deferred or stale.';
