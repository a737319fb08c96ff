create or replace function chain.reap()
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_before timestamptz := clock_timestamp() - (select keep_runs_for from chain.policy);
begin
    delete from chain.runs where ended_at < v_before;
    delete from chain.jobs
    where ended_at < v_before
        and not exists (select from chain.incidents where job_id = jobs.job_id and resolved_at is null);
    perform chain._prune_anchors(v_before);
end;
$$;

comment on function chain.reap() is
'Forgets runs, ended jobs and anchors'' rows that are older than policy keeps them, except what is still needed.';
