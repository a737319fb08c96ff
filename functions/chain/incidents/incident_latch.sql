create or replace function chain.incident_latch(
    p_token uuid,
    p_loop text,
    p_kind text,
    p_evidence text,
    p_epoch int default null,
    p_shard int default null
)
returns bigint
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_instance_id uuid;
    v_job_id uuid;
    v_incident chain.incidents;
    v_now timestamptz := clock_timestamp();
begin
    select instance_id into v_instance_id from chain.checkpoints
    where token = p_token and loop = p_loop and (loop = 'family' or (epoch, shard) = (p_epoch, p_shard))
    for update;
    if not found then
        update chain.jobs set found_something = true where token = p_token and loop in (p_loop, 'full')
        returning instance_id, job_id into v_instance_id, v_job_id;
        if not found then
            return null;
        end if;
    end if;

    insert into chain.incidents (instance_id, epoch, shard, kind, loop, evidence, job_id, detected_at, last_seen_at)
    values (v_instance_id, p_epoch, p_shard, p_kind, p_loop, left(p_evidence, 2000), v_job_id, v_now, v_now)
    on conflict (instance_id, epoch, shard, kind, loop) where resolved_at is null
    do update set last_seen_at = clock_timestamp()
    returning * into v_incident;

    if v_incident.detected_at = v_now then
        perform chain._stage_system_event('chain.breached', 'incident/' || v_incident.incident_id, jsonb_build_object(
            'family', family, 'kind', p_kind, 'loop', p_loop, 'epoch', p_epoch, 'shard', p_shard
        ))
        from chain.instances where instance_id = v_instance_id;
    end if;
    return v_incident.incident_id;
end;
$$;

comment on function chain.incident_latch(uuid, text, text, text, int, int) is
'Opens an incident, or notes that an open one was seen again, and returns its id. Does nothing and returns null unless '
'the token is that of a checkpoint or manual job that covers the loop and shard.';
