-- Nearly all files are clean, so those are not counted: they are a day's files less the others.
create or replace function quarantine.console_overview(
    p_caller jsonb
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_custom_plan
set jit = off
set timezone = 'UTC'
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_first_day date := current_date - 13;
begin
    perform quarantine._count_past_days(v_caller.tenant, v_first_day) where v_caller.folders is null;
    return (
        with mine as not materialized (
            select * from quarantine.files
            where tenant = v_caller.tenant and (v_caller.folders is null or folder = any(v_caller.folders))
        )
        select json_build_object(
            'held', (select count(*) from mine where quarantine._is_held(mine)),
            'flagged', (select count(*) from mine where acceptance_revoked_at is not null and deleted_at is null),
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
                select json_build_object('day', midnight::date, 'files', array[
                    coalesce(
                        (
                            select files from quarantine.past_days
                            where tenant = v_caller.tenant and day = midnight::date and v_caller.folders is null
                        ),
                        (select count(*) from mine where id >= first_id and id < next_id)
                    ) - others.files,
                    others.skipped,
                    others.error,
                    others.infected
                ])
                from generate_series(v_first_day::timestamptz, current_date, '1 day') as midnight,
                    quarantine._first_id_at(midnight) as first_id,
                    quarantine._first_id_at(midnight + interval '1 day') as next_id,
                    lateral (
                        select
                            sum(files) as files,
                            sum(files) filter (where status = 'skipped') as skipped,
                            sum(files) filter (where status = 'error') as error,
                            sum(files) filter (where status = 'infected') + (
                                select count(*) from mine
                                where upload_state = 'failed' and ever_infected and id >= first_id and id < next_id
                            ) as infected
                        from unnest('{pending, skipped, error, infected}'::text[]) as status,
                            lateral (
                                select count(*) as files from mine
                                where scan_status = status and id >= first_id and id < next_id
                            ) as counted
                    ) as others
                order by midnight
            )
        )
        from quarantine.backlog,
            (
                select count(*) as files, min(queued_at) as since, min(queued_at) filter (where not bulk) as live_since
                from mine where due_at is not null
            ) as waiting
    );
end;
$$;

comment on function quarantine.console_overview is
'The state of the scanners and the chain, and counts of the caller''s files. Each of the last 14 days counts its '
'uploads that are now clean, skipped, in error and infected, in that order. Malware in a failed upload counts too.';
