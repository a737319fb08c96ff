create or replace function chain.succeed(
    p_incident_id bigint,
    p_reason text,
    p_last_anchors jsonb
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '5s'
as $$
declare
    v_reason text := chain._justification('reason', p_reason);
    v_kind text;
    v_old chain.instances;
    v_new chain.instances;
begin
    perform chain._require_read_committed();
    select kind, instance_id into v_kind, v_old.instance_id from chain.incidents
    where incident_id = p_incident_id and resolved_at is null;
    if jsonb_typeof(p_last_anchors) is distinct from 'object' then
        raise exception 'the last anchors must be an object' using errcode = 'LC007', hint = 'Key it by instance.';
    end if;
    lock table chain.epochs in exclusive mode;
    delete from chain.checkpoints where instance_id = v_old.instance_id;
    update chain.instances set sealed_at = clock_timestamp()
    where instance_id = v_old.instance_id and sealed_at is null
    returning * into v_old;
    if not found then
        raise exception 'there is no open incident %', p_incident_id
            using errcode = 'LC016', hint = 'Only a breached family gets a successor. See `lazaretto incidents list`.';
    end if;

    if exists (select from chain.remote_logs where instance_id = v_old.instance_id and not replaced) then
        raise exception 'the application has started no successor, so nothing would be verified any more'
            using errcode = 'LC016', hint = 'Resolve the incident, or run this there first and wait 10 seconds.';
    end if;

    update chain.epochs set state = 'closed' where instance_id = v_old.instance_id and state <> 'installing';
    update chain.jobs set
        state = 'failed', error_code = 'integrity_failure', token = null, targets = coalesce(targets, '[]'),
        ended_at = clock_timestamp()
    where instance_id = v_old.instance_id and ended_at is null;

    -- A remote family's successor is started in its own database, and adopted from there.
    if (chain._any_family(v_old.family)).application is null then
        insert into chain.instances (family, succeeds)
        select v_old.family, jsonb_build_object(
            'incident_id', p_incident_id,
            'incident_kind', v_kind,
            'reason_sha256', chain._digest(v_reason),
            'instances', jsonb_object_agg(instance_id, '{"seq": 0}'::jsonb) || p_last_anchors
        )
        from chain.instances where family = v_old.family
        returning * into v_new;
        perform chain._open_epoch(chain._first_epoch(v_new));
    end if;

    update chain.incidents set
        resolved_at = clock_timestamp(),
        resolved_by = session_user,
        resolution_reason = v_reason,
        resolution_evidence = concat('Sealed as breached', ', and succeeded by the instance ' || v_new.instance_id)
    where instance_id = v_old.instance_id and resolved_at is null;

    perform chain._stage_system_event('chain.succeeded', 'family/' || v_old.family, jsonb_build_object(
        'sealed', v_old.instance_id, 'successor', v_new.instance_id
    ) || coalesce(v_new.succeeds, '{}'));
    return v_new.instance_id;
end;
$$;

comment on function chain.succeed(bigint, text, jsonb) is
'Seals a breached instance and starts its successor, whose id it returns. p_last_anchors has {"seq", "hash"} of the
last good anchor of each of the family''s instances in the store, which `lazaretto chain succeed` reads from there.
A remote family is only sealed, and the answer is null.';
