create or replace function chain._request_job(
    p_family text,
    p_loop text,
    p_requester text
)
returns uuid
language plpgsql
as $$
declare
    v_instance_id uuid;
    v_job_id uuid;
begin
    perform chain._any_family(p_family);
    if (p_loop in ('tail', 'scrub', 'full')) is not true then
        raise exception 'the loop must be tail, scrub or full'
            using errcode = 'LC007', hint = 'full checks everything.';
    end if;

    -- Of two requests for one family, the second waits at this lock, and then finds the first one's job.
    select instance_id into v_instance_id from chain.instances
    where family = p_family and sealed_at is null and exists (
        select from chain.checkpoints cross join chain.policy
        where instance_id = instances.instance_id and acquired_at > clock_timestamp() - stale_after
    )
    for no key update;
    if not found then
        raise exception 'no verifier is serving the family %', p_family
            using errcode = 'LC012', hint = 'Start `lazaretto serve` with the verifier role, and `lazaretto emit`.';
    end if;

    select job_id into v_job_id from chain.jobs where instance_id = v_instance_id and ended_at is null;
    if found then
        raise exception 'the family % is already being verified', p_family using
            errcode = 'LC011', detail = jsonb_build_object('job_id', v_job_id), hint = 'Wait for that job to end.';
    end if;

    insert into chain.jobs (instance_id, loop, requester) values (v_instance_id, p_loop, p_requester)
    returning job_id into v_job_id;
    return v_job_id;
end;
$$;

comment on function chain._request_job(text, text, text) is
'Queues a manual verification. Each family has at most one that is queued or running, which bounds the queue.';
