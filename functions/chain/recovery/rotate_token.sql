create or replace function chain.rotate_token(
    p_family text,
    p_old_token uuid,
    p_reason text,
    p_incident_id bigint default null
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_reason text := chain._justification('reason', p_reason);
    v_instance chain.instances;
    v_withdrawn bytea;
    v_new_token uuid;
begin
    perform chain._local_family(p_family);
    if p_incident_id is not null and not exists (select from chain.incidents where incident_id = p_incident_id) then
        raise exception 'there is no incident %', p_incident_id
            using errcode = 'LC016', hint = '`lazaretto incidents list --all` shows them.';
    end if;

    update chain.instances set recovery_token = gen_random_uuid()
    where family = p_family and sealed_at is null and recovery_token = p_old_token
    returning * into v_instance;
    if found then
        -- If other bytes occupy an anchor's path, it can never be stored. Withdraw it, to be signed again under the new
        -- token.
        delete from chain.anchors
        where instance_id = v_instance.instance_id and submitted_at is null and exists (
            select from chain.anchor_attempts as attempt
            where (attempt.instance_id, attempt.seq, attempt.outcome) = (anchors.instance_id, anchors.seq, 'occupied')
                and attempt.attempted_at > anchors.issued_at
        )
        returning manifest_hash into v_withdrawn;
        if found then
            update chain.instances set anchor_seq = anchor_seq - 1 where instance_id = v_instance.instance_id;
            update chain.epochs set state = 'closing'
            where instance_id = v_instance.instance_id and state = 'anchored' and not exists (
                select from chain.anchors
                where (instance_id, epoch, kind) = (epochs.instance_id, epochs.epoch, 'epoch_closure')
            );
        end if;

        insert into chain.token_rotations (old_token, new_token, instance_id, incident_id, reason)
        values (p_old_token, v_instance.recovery_token, v_instance.instance_id, p_incident_id, v_reason);
        perform chain._stage_system_event('chain.token_rotated', 'family/' || p_family, jsonb_build_object(
            'incident_id', p_incident_id,
            'reason_sha256', chain._digest(v_reason),
            'withdrawn_manifest', encode(v_withdrawn, 'hex')
        ));
    end if;

    select new_token into v_new_token from chain.token_rotations join chain.instances using (instance_id)
    where old_token = p_old_token and family = p_family;
    if not found then
        raise exception 'that is not the recovery token of the family %', p_family
            using errcode = 'LC007', hint = 'The view chain.instance_list has it.';
    end if;
    return v_new_token;
end;
$$;

comment on function chain.rotate_token(text, uuid, text, bigint) is
'Moves a family''s further anchors to a new, unpredictable path, and returns its token. Given the same old token
again, it changes nothing and gives the same answer.';
