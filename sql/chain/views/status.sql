create or replace view chain.status as
select
    families.family,
    verdict.status,
    verdict.status in ('healthy', 'verifying') as passing,
    verdict.causes,
    staging.backlog,
    parking.parked,
    coalesce(shards.lag, 0) as lag,
    staging.oldest_staged_at,
    shards.tail_at,
    shards.scrub_at,
    anchors.assurance,
    instances.instance_id,
    incident.incident,
    case when anchors.seq is not null then
        jsonb_build_object(
            'seq', anchors.seq,
            'manifest_hash', encode(anchors.manifest_hash, 'hex'),
            'issued_at', anchors.manifest -> 'issued_at',
            'key_id', coalesce(anchors.key_id, anchors.remote_key_id)
        )
    end as anchor,
    coalesce(shards.coverage, '[]') as shards
from chain.families
cross join chain.policy
-- `limit 1` tells the planner that there is one row. Without statistics it would expect many, and use JIT.
left join lateral (
    select unsealed.instance_id from chain.instances as unsealed
    where unsealed.family = families.family and unsealed.sealed_at is null
    limit 1
) as instances on true
left join chain.checkpoints as family_row
    on (family_row.instance_id, family_row.loop) = (instances.instance_id, 'family')
left join chain.anchors on (anchors.instance_id, anchors.seq) = (instances.instance_id, family_row.trusted_anchor_seq)
left join chain.remote_logs on instances.instance_id = remote_logs.instance_id
cross join lateral (
    select
        coalesce(remote_logs.backlog, count(*)) as backlog,
        coalesce(remote_logs.oldest_staged_at, min(staged.received_at)) as oldest_staged_at
    from chain.staged
    where staged.family = families.family
) as staging
cross join lateral (
    select coalesce(remote_logs.parked, count(*)) as parked from chain.parked
    where parked.family = families.family
) as parking
cross join lateral (
    select
        jsonb_agg(
            jsonb_build_object(
                'incident_id', incidents.incident_id,
                'kind', incidents.kind,
                'loop', incidents.loop,
                'epoch', incidents.epoch,
                'shard', incidents.shard,
                'detected_at', incidents.detected_at
            )
            order by incidents.incident_id
        ) -> 0 as incident
    from chain.incidents
    where incidents.instance_id = instances.instance_id and incidents.resolved_at is null
) as incident
cross join lateral (
    select
        sum(each_shard.lag)::bigint as lag,
        min(each_shard.error_code) as error_code,
        min(each_shard.tail_at) as tail_at,
        min(coalesce(each_shard.tail_at, each_shard.tail_tried_at)) as tail_active_at,
        min(each_shard.scrub_at) as scrub_at,
        min(each_shard.scrubbed_since) as scrubbed_since,
        min(each_shard.unverified_since) as unverified_since,
        min(each_shard.unanchored_since) as unanchored_since,
        bool_and(each_shard.tail_at is not null and each_shard.scrub_at is not null) as all_sampled,
        jsonb_agg(
            jsonb_build_object(
                'epoch', each_shard.epoch,
                'shard', each_shard.shard,
                'head_seq', each_shard.head_seq,
                'verified_through', each_shard.verified_through,
                'anchored_through', each_shard.anchored_through,
                'lag', each_shard.lag,
                'tail_at', each_shard.tail_at,
                'scrub_at', each_shard.scrub_at
            )
            order by each_shard.epoch, each_shard.shard
        ) as coverage
    from chain.shard_status as each_shard
    where each_shard.instance_id = instances.instance_id
) as shards
cross join lateral (select statement_timestamp() - policy.stale_after as stale_before) as clock
cross join lateral (
    select
        coalesce((array_agg(conditions.status order by conditions.rank))[1], 'healthy') as status,
        coalesce(array_agg(conditions.cause order by conditions.rank, conditions.cause), '{}') as causes
    from (
        values
        (1, 'breached', 'incident', incident.incident is not null),
        (2, 'error', family_row.error_code::text, family_row.error_code is not null),
        (2, 'error', shards.error_code, shards.error_code is not null),
        (
            3, 'stale', 'verifier_silent',
            least(coalesce(family_row.last_success_at, family_row.acquired_at), shards.tail_active_at)
            < clock.stale_before
        ),
        (3, 'stale', 'scrub_overdue', shards.scrubbed_since < statement_timestamp() - policy.scrub_max_age),
        (3, 'stale', 'tail_behind', shards.unverified_since < clock.stale_before),
        (3, 'stale', 'drain_behind', staging.oldest_staged_at < clock.stale_before),
        (3, 'stale', 'anchor_old', anchors.issued_at < statement_timestamp() - 3 * policy.idle_anchor_interval),
        (
            3, 'stale', 'anchor_behind',
            shards.unanchored_since < least(clock.stale_before, statement_timestamp() - 3 * policy.anchor_interval)
        ),
        (4, 'unknown', 'no_confirmed_anchor', anchors.confirmed_at is null),
        (5, 'verifying', 'backlog', staging.backlog > 0),
        (5, 'verifying', 'parked', parking.parked > 0),
        (5, 'verifying', 'lag', shards.lag <> 0),
        (5, 'verifying', 'first_pass', (shards.all_sampled and family_row.last_success_at is not null) is not true)
    ) as conditions (rank, status, cause, applies)
    where conditions.applies
) as verdict;

comment on view chain.status is
'Each family''s status, derived as it is read: breached, error, stale, unknown, verifying or healthy, with its causes.';
