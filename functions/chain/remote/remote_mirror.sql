create or replace function chain.remote_mirror(
    p_token uuid,
    p_census jsonb,
    p_log jsonb
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_id uuid := (chain._remote_lease(p_token)).instance_id;
    v_family text := (select family from chain.instances where instance_id = v_id);
begin
    if v_id is null then
        return false;
    end if;

    -- Closed, because nothing is appended here.
    insert into chain.epochs (instance_id, epoch, family, state, shard_count, opened_from)
    select v_id, epoch, v_family, 'closed', shard_count, decode(opened_from, 'hex')
    from jsonb_to_recordset(p_census -> 'epochs') as seen (epoch int, shard_count int, opened_from text)
    -- A mirrored epoch is never removed, so one after the first needs the trusted closure anchor that opens it.
    where seen.epoch = 1 or exists (
        select from chain.anchors
        where instance_id = v_id and kind = 'epoch_closure' and manifest_hash = decode(seen.opened_from, 'hex')
            and (manifest ->> 'next_shard_count')::int = seen.shard_count
    )
    on conflict do nothing;

    insert into chain.heads (family, instance_id, epoch, shard, seq, hash)
    select v_family, v_id, epoch, shard, seq, decode(hash, 'hex')
    from jsonb_to_recordset(p_census -> 'heads') as seen (instance_id uuid, epoch int, shard int, seq bigint, hash text)
    where seen.instance_id = v_id and seen.epoch in (select epoch from chain.epochs where instance_id = v_id)
    on conflict (instance_id, epoch, shard) do update set seq = excluded.seq, hash = excluded.hash
    where (heads.seq, heads.hash) <> (excluded.seq, excluded.hash);

    delete from chain.remote_waits as waits using chain.shard_status as shards
    where waits.instance_id = v_id
        and (shards.instance_id, shards.epoch, shards.shard) = (v_id, waits.epoch, waits.shard)
        and least(waits.seq, head_seq) <= least(coalesce(verified_through, 0), anchored_through);
    insert into chain.remote_waits (instance_id, epoch, shard, seq)
    select v_id, epoch, shard, head_seq from chain.shard_status
    where instance_id = v_id and head_seq > least(coalesce(verified_through, 0), anchored_through)
    on conflict do nothing;

    update chain.remote_logs set
        backlog = (p_log ->> 'backlog')::bigint,
        parked = (p_log ->> 'parked')::bigint,
        oldest_staged_at = (p_log ->> 'oldest_staged_at')::timestamptz
    where instance_id = v_id;
    return true;
end;
$$;

comment on function chain.remote_mirror(uuid, jsonb, jsonb) is
'Copies a remote family''s epochs and heads from chain.census, once the verifier has checked it, and its backlog from
chain.read_log, so that checkpoints, jobs and status work as for any family. False unless the token holds its lease.';
