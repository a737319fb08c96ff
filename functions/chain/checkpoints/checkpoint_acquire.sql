create or replace function chain.checkpoint_acquire(
    p_instance_id uuid,
    p_loop text,
    p_owner text,
    p_lease interval,
    p_epoch int default null,
    p_shard int default null,
    p_first_hash bytea default null,
    p_restart_at_seq bigint default null
)
returns table (
    token uuid,
    cursor_seq bigint,
    cursor_hash bytea,
    target_seq bigint,
    target_hash bytea,
    trusted_anchor_seq bigint
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_row chain.checkpoints;
    v_head chain.heads;
    v_now timestamptz := clock_timestamp();
begin
    if (p_lease > '0' and p_lease <= '1 hour') is not true
        or num_nonnulls(p_epoch, p_shard, p_first_hash) <> (case p_loop when 'family' then 0 else 3 end)
    then
        raise exception 'a lease lasts up to an hour, and just the shard loops have an epoch, shard and first hash'
            using errcode = 'LC007', hint = 'See \df+ chain.checkpoint_acquire.';
    end if;

    select * into v_row from chain.checkpoints
    where instance_id = p_instance_id and loop = p_loop and (epoch, shard) is not distinct from (p_epoch, p_shard)
    for update;
    if chain._is_leased(v_row.leased_until, v_row.lease)
        or exists (select from chain.instances where instance_id = p_instance_id and sealed_at is not null)
        or v_row.cycle_completed_at is not null and v_row.cursor_seq is distinct from p_restart_at_seq
    then
        return;
    end if;

    -- Lock the cursor first. Otherwise another verifier could move it past the head that we read, which would look like
    -- lost events.
    select * into v_head from chain.heads where instance_id = p_instance_id and epoch = p_epoch and shard = p_shard;
    if p_loop <> 'family' and not found then
        return;
    end if;

    if p_loop = 'scrub' and (v_row."loop" is null or v_row.cycle_completed_at is not null) then
        v_row.cursor_seq := null;
        v_row.cycle_started_at := v_now;
    end if;
    if p_loop = 'tail' or v_row.cursor_seq is null then
        v_row.target_seq := v_head.seq;
        v_row.target_hash := v_head.hash;
    end if;
    if p_loop <> 'family' and v_row.cursor_seq is null then
        v_row.cursor_seq := 0;
        v_row.cursor_hash := p_first_hash;
    end if;

    return query
    insert into chain.checkpoints as existing (
        instance_id, loop, epoch, shard, token, owner, lease, acquired_at, leased_until,
        cursor_seq, cursor_hash, target_seq, target_hash, cycle_started_at, scrubbed_since
    )
    values (
        p_instance_id, p_loop, p_epoch, p_shard, gen_random_uuid(), p_owner, p_lease, v_now, v_now + p_lease,
        v_row.cursor_seq, v_row.cursor_hash, v_row.target_seq, v_row.target_hash, v_row.cycle_started_at,
        v_row.cycle_started_at
    )
    on conflict on constraint a_scope_has_one_checkpoint do update set
        token = excluded.token,
        owner = excluded.owner,
        lease = excluded.lease,
        acquired_at = excluded.acquired_at,
        leased_until = excluded.leased_until,
        cursor_seq = excluded.cursor_seq,
        cursor_hash = excluded.cursor_hash,
        target_seq = excluded.target_seq,
        target_hash = excluded.target_hash,
        cycle_started_at = excluded.cycle_started_at,
        cycle_completed_at = null
    -- If two verifiers both found no row, the first inserts it. The second then fails this test, and gets no lease.
    where existing.token = v_row.token
    returning
        existing.token, existing.cursor_seq, existing.cursor_hash::bytea, existing.target_seq,
        existing.target_hash::bytea,
        existing.trusted_anchor_seq;
end;
$$;

comment on function chain.checkpoint_acquire(uuid, text, text, interval, int, int, bytea, bigint) is
'Takes the lease of a verifier loop, and returns a new token. No row while someone has the lease. A shard''s loop '
'needs the hash that the shard starts from. A finished scrub starts again only if its cursor is still at '
'p_restart_at_seq.';
