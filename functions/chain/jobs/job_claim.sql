create or replace function chain.job_claim(
    p_lease interval,
    p_application text default null
)
returns table (
    token uuid,
    "loop" text,
    log jsonb,
    targets jsonb
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_now timestamptz := clock_timestamp();
    v_attempts int := (select job_attempts from chain.policy);
begin
    update chain.jobs
    set state = 'failed', error_code = 'attempts_exhausted', token = null, ended_at = v_now
    where ended_at is null and not chain._is_leased(leased_until, lease) and attempts >= v_attempts;

    return query
    update chain.jobs set
        state = 'running',
        token = gen_random_uuid(),
        lease = p_lease,
        leased_until = v_now + p_lease,
        attempts = attempts + 1,
        events_checked = 0,
        started_at = coalesce(started_at, v_now),
        targets = coalesce(jobs.targets, chain._job_targets(jobs.instance_id, jobs.loop))
    from chain.instances
    where instances.instance_id = jobs.instance_id and job_id = (
        select job_id from chain.jobs
        where ended_at is null and not chain._is_leased(leased_until, lease) and attempts < v_attempts
            and instance_id in (
                select served.instance_id from chain.instances as served join chain.families using (family)
                where application is not distinct from p_application
            )
        order by requested_at
        limit 1
        for update skip locked
    )
    returning jobs.token, jobs.loop, chain._family_json(instances), jobs.targets;
end;
$$;

comment on function chain.job_claim(interval, text) is
'Claims the oldest manual job that is queued, or whose verifier has gone quiet. The first claim fixes its targets.
The job is for one of this database''s own families, or else for one of the application''s.';
