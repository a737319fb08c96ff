create or replace function quarantine.report_scanner(
    p_worker text,
    p_facts jsonb
)
returns table (
    problem text,
    fix text,
    definitions_aging boolean
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_was_fit boolean := exists (
        select from quarantine.scanner_status as status where worker = p_worker and status.problem is null
    );
    v_last_tenant text := (select last_tenant from quarantine.scanners where worker = p_worker);
begin
    perform quarantine._correct_future_times();
    delete from quarantine.scanners where worker = p_worker or reported_at < now() - interval '1 day';

    insert into quarantine.scanners
    select p_worker, now(), coalesce(store_reachable, true), may_skip is true, deadline,
        engine, definitions, definitions_at, test_signatures is true, probed_bytes, failed_probes,
        -- queue_starts_at lets claim skip the dead rows that an old transaction keeps at the start of the queue's
        -- index. An upload that takes over 5 seconds to commit may fall before it, and is found after the next report.
        least(now() - interval '5 seconds', (
            select min(due_at) from unnest('{false, true}'::boolean[]) as kind, lateral (
                select due_at from quarantine.files where bulk = kind and due_at <= now() order by due_at limit 1
            ) as oldest
        )),
        unpacker, v_last_tenant, unlock_key
    from jsonb_populate_record(null::quarantine.scanners, p_facts);

    select status.problem, status.fix, status.definitions_aging
    into problem, fix, definitions_aging
    from quarantine.scanner_status as status
    where worker = p_worker;

    -- The outage is over, so files that it delayed are due at once.
    if problem is null and not v_was_fit then
        update quarantine.files
        set due_at = now()
        where id in (
            select id from quarantine.files
            where due_at > now() and outages > 0 and claim_token is null
            for no key update skip locked
        );
    end if;
    return next;
end;
$$;

comment on function quarantine.report_scanner is
'Records what a worker sees: store_reachable, may_skip, deadline, unpacker, unlock_key, and from clamd engine, '
'definitions, definitions_at, test_signatures, probed_bytes and failed_probes. Returns why the worker is unfit, if so.';
