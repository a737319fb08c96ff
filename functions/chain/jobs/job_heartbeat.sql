create or replace function chain.job_heartbeat(
    p_token uuid,
    p_more_events bigint default 0
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    update chain.jobs set leased_until = clock_timestamp() + lease, events_checked = events_checked + p_more_events
    where token = p_token;
    return found;
end;
$$;

comment on function chain.job_heartbeat(uuid, bigint) is
'Renews a job''s claim and adds to its progress. False if the job was taken over.';
