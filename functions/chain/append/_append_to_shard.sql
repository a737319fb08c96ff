-- Two writers of one event id meet at the same shard. The second waits for the head's lock, and then sees a duplicate.
create or replace function chain._append_to_shard(
    p_epoch chain.epochs,
    p_shard int,
    p_rows chain.staged[],
    p_canonical text[]
)
returns bigint[]
language plpgsql
as $$
declare
    v_source text := (chain._local_family(p_epoch.family)).source;
    v_seq bigint;
    v_hash bytea;
    v_is_replay boolean[];
    v_row chain.staged;
    v_index int := 0;
    v_seqs bigint[] := array_fill(null::bigint, array[cardinality(p_rows)]);
    v_previous_hashes bytea[] := array_fill(null::bytea, array[cardinality(p_rows)]);
    v_hashes bytea[] := v_previous_hashes;
    v_conflicts bigint[] := array[]::bigint[];
begin
    select seq, hash into strict v_seq, v_hash from chain.heads
    where instance_id = p_epoch.instance_id and epoch = p_epoch.epoch and shard = p_shard
    for update;
    v_is_replay := chain._find_duplicates(p_rows);

    foreach v_row in array p_rows loop
        v_index := v_index + 1;
        if v_is_replay[v_index] is null then
            v_seq := v_seq + 1;
            v_seqs[v_index] := v_seq;
            v_previous_hashes[v_index] := v_hash;
            v_hash := chain._event_hash(
                p_epoch.instance_id, p_epoch.family, p_epoch.epoch, p_shard, v_seq, v_source,
                v_row.tenant, v_row.submitter, v_row.event_id, v_row.received_at, v_hash, p_canonical[v_index]
            );
            v_hashes[v_index] := v_hash;
        elsif not v_is_replay[v_index] then
            v_conflicts := v_conflicts || v_row.id;
        end if;
    end loop;

    insert into chain.events (
        instance_id, family, epoch, shard, seq, formula_version, source, tenant, submitter, event_id, received_at,
        previous_hash, event_hash, payload, event_type, actor, resource, occurred_at
    )
    select
        p_epoch.instance_id, family, p_epoch.epoch, p_shard, seq, p_epoch.formula_version, v_source, tenant, submitter,
        event_id, received_at, previous, hash, payload,
        coalesce(payload ->> 'type', payload ->> 'action'), payload ->> 'actor', payload ->> 'resource',
        coalesce((payload ->> 'occurred_at')::timestamptz, received_at)
    from unnest(v_seqs, v_previous_hashes, v_hashes, p_rows)
        as batch (seq, previous, hash, id, family, tenant, submitter, event_id, route, received_at, payload)
    where seq is not null;

    update chain.heads set seq = v_seq, hash = v_hash
    where instance_id = p_epoch.instance_id and epoch = p_epoch.epoch and shard = p_shard;
    return v_conflicts;
end;
$$;

comment on function chain._append_to_shard(chain.epochs, int, chain.staged[], text[]) is
'Chains rows that belong to the shard, absorbing replays. Returns the ids of rows that conflict.';
