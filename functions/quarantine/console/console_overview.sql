-- Nearly all files are clean, so their number is worked out as a day's total less the others.
create or replace function quarantine.console_overview(p_caller jsonb)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_custom_plan -- The caller's folders and the days' bounds must choose the index.
set jit = off -- On large tables, compiling would take far longer than running.
set timezone = 'UTC'
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_first_day date := current_date - 13;
    v_first_ids uuid[] := array(select quarantine._first_id_at(v_first_day + n) from generate_series(0, 14) as n);
begin
    -- Cache the totals of past days. By an hour after midnight, every upload that took its id that day has committed.
    if v_caller.folders is null and not current_setting('transaction_read_only')::boolean then
        insert into quarantine.past_days (tenant, day, files)
        select v_caller.tenant, v_first_day + n, quarantine._files_of_day(v_caller, v_first_day + n)
        from generate_series(0, 12) as n
        where v_first_day + n + interval '25 hours' < now()
            and not exists (select from quarantine.past_days where tenant = v_caller.tenant and day = v_first_day + n)
        on conflict do nothing;
    end if;

    return (
        with visible as not materialized (
            select * from quarantine.files
            where tenant = v_caller.tenant and (v_caller.folders is null or folder = any(v_caller.folders))
        ),
        not_clean as (
            select width_bucket(id, v_first_ids) - 1 as day, scan_status as kind, count(*) as files from visible
            where scan_status in ('pending', 'skipped', 'error', 'infected') and id >= v_first_ids[1]
            group by 1, 2
            union all
            select width_bucket(id, v_first_ids) - 1, 'infected_upload', count(*) from visible
            where upload_state = 'failed' and ever_infected and id >= v_first_ids[1]
            group by 1
        )
        select json_build_object(
            'held', (select count(*) from visible where quarantine._is_in_queue(visible, 'to_decide')),
            'flagged', (select count(*) from visible where acceptance_revoked_at is not null and deleted_at is null),
            'waiting', waiting.files,
            'waiting_since', chain._utc(waiting.since),
            'late', coalesce(now() - waiting.live_since > (select backlog_warn_age from quarantine.policy), false),
            'no_fit_scanner', quarantine._no_fit_scanner(),
            'scanning_off', backlog.scanning_off,
            'rechecks_paused', backlog.rechecks_paused,
            'scanners', array(select to_json(scanner) from quarantine.scanner_status as scanner order by worker),
            'families', array(
                select json_build_object('family', family, 'status', status, 'causes', causes, 'anchor', anchor)
                from chain.status order by family
            ),
            'days', array(
                select json_build_object('day', v_first_day + day, 'files', array[
                    quarantine._files_of_day(v_caller, v_first_day + day)
                        - coalesce(sum(files) filter (where kind <> 'infected_upload'), 0),
                    coalesce(sum(files) filter (where kind = 'skipped'), 0),
                    coalesce(sum(files) filter (where kind = 'error'), 0),
                    coalesce(sum(files) filter (where kind in ('infected', 'infected_upload')), 0)
                ])
                from generate_series(0, 13) as day
                left join not_clean using (day)
                group by day
                order by day
            )
        )
        from quarantine.backlog,
            (
                select count(*) as files, min(queued_at) as since, min(queued_at) filter (where not bulk) as live_since
                from visible where due_at is not null
            ) as waiting
    );
end;
$$;

comment on function quarantine.console_overview is
'The state of the scanners and the chain, and counts of the caller''s files. Each of the last 14 days counts its '
'uploads that are now clean, skipped, in error and infected, in that order. Malware in a failed upload counts too.';
