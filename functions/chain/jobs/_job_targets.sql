create or replace function chain._job_targets(
    p_instance_id uuid,
    p_loop text
)
returns jsonb
language sql
stable
as $$
    select coalesce(jsonb_agg(jsonb_build_object(
        'loop', loops.loop,
        'epoch', epochs.epoch,
        'shard', numbered.shard,
        'shard_count', epochs.shard_count,
        'opened_from', encode(epochs.opened_from, 'hex'),
        'cursor_seq', coalesce(tail.cursor_seq, heads.purged_through, 0),
        'cursor_hash', encode(coalesce(tail.cursor_hash, heads.purged_hash), 'hex'),
        'target_seq', coalesce(heads.seq, 0),
        'target_hash', encode(heads.hash, 'hex')
    ) order by loops.loop desc, epochs.epoch, numbered.shard), '[]')
    from chain.epochs
    cross join generate_series(0, epochs.shard_count - 1) as numbered (shard)
    join (values ('tail'), ('scrub')) as loops (loop) on p_loop in (loops.loop, 'full')
    left join chain.heads
        on (heads.instance_id, heads.epoch, heads.shard) = (epochs.instance_id, epochs.epoch, numbered.shard)
    left join chain.checkpoints as tail
        on (tail.instance_id, tail.epoch, tail.shard) = (epochs.instance_id, epochs.epoch, numbered.shard)
        and tail.loop = 'tail' and loops.loop = 'tail'
    where epochs.instance_id = p_instance_id;
$$;

comment on function chain._job_targets(uuid, text) is
'The ranges that a job must verify: in each shard, from the tail''s cursor or the first row kept, up to the head. A '
'null hash stands for the shard''s origin, which the verifier computes itself, or for a missing head.';
