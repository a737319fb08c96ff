create or replace view chain.shard_status as
select
    heads.family,
    heads.instance_id,
    heads.epoch,
    heads.shard,
    heads.seq as head_seq,
    tail.cursor_seq as verified_through,
    anchored.seq as anchored_through,
    tail.last_success_at as tail_at,
    tail.acquired_at as tail_tried_at,
    scrub.scrubbed_since,
    heads.seq - coalesce(tail.cursor_seq, 0) as lag,
    case when scrub.ever_completed then scrub.scrubbed_since end as scrub_at,
    coalesce(tail.error_code, scrub.error_code)::text as error_code,
    coalesce((
        select events.chained_at from chain.events
        where
            (events.family, events.instance_id, events.epoch, events.shard, events.seq)
            = (heads.family, heads.instance_id, heads.epoch, heads.shard, coalesce(tail.cursor_seq, 0) + 1)
    ), case when waits.seq > coalesce(tail.cursor_seq, 0) then waits.seen_at end) as unverified_since,
    coalesce((
        select events.chained_at from chain.events
        where
            (events.family, events.instance_id, events.epoch, events.shard, events.seq)
            = (heads.family, heads.instance_id, heads.epoch, heads.shard, anchored.seq + 1)
    ), case when waits.seq > anchored.seq then waits.seen_at end) as unanchored_since
from chain.heads
inner join chain.instances on heads.instance_id = instances.instance_id and instances.sealed_at is null
left join chain.checkpoints as tail
    on (tail.instance_id, tail.loop, tail.epoch, tail.shard) = (heads.instance_id, 'tail', heads.epoch, heads.shard)
left join chain.checkpoints as scrub
    on
        (scrub.instance_id, scrub.loop, scrub.epoch, scrub.shard)
        = (heads.instance_id, 'scrub', heads.epoch, heads.shard)
left join chain.checkpoints as family_row on (family_row.instance_id, family_row.loop) = (heads.instance_id, 'family')
left join chain.anchors on (anchors.instance_id, anchors.seq) = (heads.instance_id, family_row.trusted_anchor_seq)
left join chain.remote_waits as waits
    on (waits.instance_id, waits.epoch, waits.shard) = (heads.instance_id, heads.epoch, heads.shard)
cross join
    lateral (
        select
            case
                when anchors.epoch > heads.epoch then heads.seq
                when anchors.epoch = heads.epoch then (anchors.manifest -> 'tips' -> heads.shard ->> 'seq')::bigint
                else 0
            end as seq
    ) as anchored;

comment on view chain.shard_status is
'How far each shard of an unsealed instance is written, verified, and covered by the trusted anchor.';
