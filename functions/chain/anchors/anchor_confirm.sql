create or replace function chain.anchor_confirm(
    p_token uuid,
    p_seq bigint,
    p_manifest_hash bytea,
    p_jws text,
    p_object_version text
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_instance_id uuid;
    v_anchor chain.anchors;
    v_next chain.epochs;
begin
    select instance_id into v_instance_id from chain.checkpoints
    where token = p_token and loop = 'family' and coalesce(trusted_anchor_seq, 0) = p_seq - 1
    for update;

    update chain.anchors
    set confirmed_at = coalesce(confirmed_at, clock_timestamp()), assurance = coalesce(
        assurance, (select tier from chain.store_assurance where family = anchors.family)
    )
    where instance_id = v_instance_id and seq = p_seq and submitted_at is not null
        and (manifest_hash, jws, object_version) is not distinct from (p_manifest_hash, p_jws, p_object_version)
    returning * into v_anchor;
    if not found then
        return false;
    end if;

    update chain.checkpoints set trusted_anchor_seq = p_seq, leased_until = clock_timestamp() + lease
    where token = p_token;

    update chain.epochs set state = 'active'
    where instance_id = v_instance_id and epoch = v_anchor.epoch and state = 'installing' and v_anchor.kind = 'genesis';

    update chain.epochs set state = 'closed'
    where instance_id = v_instance_id and epoch = v_anchor.epoch and state = 'anchored'
        and v_anchor.kind = 'epoch_closure'
    returning * into v_next;
    if found then
        v_next.epoch := v_anchor.epoch + 1;
        v_next.state := 'active';
        v_next.shard_count := (v_anchor.manifest ->> 'next_shard_count')::int;
        v_next.opened_from := v_anchor.manifest_hash;
        perform chain._open_epoch(v_next);
    end if;
    return true;
end;
$$;

comment on function chain.anchor_confirm(uuid, bigint, bytea, text, text) is
'Confirms the anchor after the trusted one, and makes it the trusted one. False if the token has lost the family''s '
'lease, or the row differs from what the verifier checked. A confirmed genesis activates the first epoch, and a '
'confirmed closure the next.';
