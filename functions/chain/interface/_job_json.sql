create or replace function chain._job_json(
    p_job_id uuid,
    p_requester text
)
returns jsonb
language plpgsql
stable
as $$
declare
    v_job jsonb;
begin
    select jsonb_build_object(
        'job_id', job_id,
        'family', family,
        'loop', loop,
        'state', state,
        'error_code', error_code,
        'attempts', attempts,
        'events_checked', events_checked,
        'events_total', (
            select sum(greatest((target ->> 'target_seq')::bigint - (target ->> 'cursor_seq')::bigint, 0))
            from jsonb_array_elements(targets) as target
        ),
        'requested_at', chain._utc(requested_at),
        'started_at', chain._utc(started_at),
        'ended_at', chain._utc(ended_at)
    ) into v_job
    from chain.jobs join chain.instances using (instance_id)
    where job_id = p_job_id and requester = p_requester;
    if not found then
        raise exception 'there is no such verification job'
            using errcode = 'LC013', hint = 'Only the one who asked for a job can follow it.';
    end if;
    return v_job;
end;
$$;

comment on function chain._job_json(uuid, text) is
'A manual job as its requester sees it. For anyone else it does not exist.';
