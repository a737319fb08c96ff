-- A file that has spent an attempt is a suspect: it may be what broke clamd, so it is handed out alone, to a worker
-- with nothing in flight. Busy workers pass a suspect by for a while; after that they get nothing that is queued
-- behind it, and so run dry.
create or replace function quarantine.claim(
    p_worker text,
    p_slots int default 1,
    p_busy boolean default false
)
returns table (
    file_id uuid,
    token uuid,
    generation int,
    object_key text,
    size_bytes bigint,
    scan boolean,
    alone boolean
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    c_patience constant interval := interval '10 seconds';
    v_policy quarantine.policy := (select policy from quarantine.policy);
    v_scanner record;
    v_file quarantine.files;
    v_busy boolean := p_busy is true;
begin
    select problem is null as fit, skips into v_scanner from quarantine.scanner_status where worker = p_worker;
    if not found then
        raise exception 'the worker % has not reported on its clamd', p_worker
            using errcode = 'LZ902', hint = 'Call quarantine.report_scanner first.';
    elsif not (v_scanner.fit or v_scanner.skips) then
        return;
    end if;

    for v_file in
        select * from quarantine.files
        where due_at <= now()
            and (v_scanner.fit or not was_held)
            and (p_busy is not true or attempts = 0 or due_at < now() - c_patience)
        order by bulk, due_at, id
        limit coalesce(p_slots, 1)
        for no key update skip locked
    loop
        if v_file.attempts >= v_policy.max_attempts then
            perform quarantine._conclude(v_file, null, v_file.upload_state, 'error', 'attempts_exhausted');
            continue;
        end if;
        alone := v_file.attempts > 0;
        exit when alone and v_busy;

        update quarantine.files as claimed
        set claim_token = gen_random_uuid(),
            claimed_by = p_worker,
            claimed_at = now(),
            due_at = now() + v_policy.lease,
            attempts = attempts + 1
        where id = v_file.id
        returning id, claim_token, claimed.generation, claimed.object_key, claimed.size_bytes,
            was_held or not v_scanner.skips
        into file_id, token, generation, object_key, size_bytes, scan;

        return next;
        exit when alone;
        v_busy := true;
    end loop;
end;
$$;

comment on function quarantine.claim is
'Claims up to p_slots due files for a fit worker, and ends those that are out of attempts. p_busy says that the '
'worker has passes in flight.';
