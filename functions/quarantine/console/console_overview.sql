-- Every count reads a range of an index, so none grows with the files of earlier weeks.
create or replace function quarantine.console_overview(
    p_caller jsonb
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_custom_plan
set jit = off
set timezone = 'UTC'
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
begin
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
            'late', backlog.late,
            'scanning_off', backlog.scanning_off,
            'rechecks_paused', backlog.rechecks_paused,
            'scanners', array(select to_json(scanner) from quarantine.scanner_status as scanner order by worker),
            'families', array(
                select json_build_object('family', family, 'status', status, 'causes', causes, 'anchor', anchor)
                from chain.status order by family
            ),
            'days', array(
                select json_build_object('day', day::date, 'files', array(
                    select (
                        select count(*) from mine
                        where scan_status = outcome
                            and id >= quarantine._first_id_at(day)
                            and id < quarantine._first_id_at(day + interval '1 day')
                    )
                    from unnest('{clean, skipped, error, infected}'::text[]) as outcome
                ))
                from generate_series((current_date - 13)::timestamptz, current_date, '1 day') as day
            )
        )
        from quarantine.backlog,
            (select count(*) as files, min(queued_at) as since from mine where due_at is not null) as waiting
    );
end;
$$;

comment on function quarantine.console_overview is
'The state of the scanners and the chain, and counts of the caller''s files. Each of the last 14 days counts its '
'uploads that are now clean, skipped, in error and infected, in that order.';
