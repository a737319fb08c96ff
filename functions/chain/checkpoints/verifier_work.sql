-- A scrub pauses for twenty times as long as it took, so a small chain is scrubbed often and a large one cheaply.
create or replace function chain.verifier_work(p_application text default null)
returns setof jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return query
    select jsonb_build_object(
        'log', chain._family_json(instances),
        'breached', breached,
        'family_due', case
            when breached then coalesce(statement_timestamp() >= family_row.acquired_at + heartbeat, true)
            else chain._is_due(family_row, exists (
                select from chain.anchor_attempts
                where instance_id = instances.instance_id and seq > coalesce(family_row.trusted_anchor_seq, 0)
                    and outcome <> 'unreachable'
            ), heartbeat)
        end,
        'shards', array(
            select jsonb_build_object(
                'epoch', epochs.epoch,
                'shard', heads.shard,
                'shard_count', epochs.shard_count,
                'opened_from', encode(epochs.opened_from, 'hex'),
                'loop', loops.loop,
                'cursor_seq', checkpoints.cursor_seq
            )
            from chain.epochs
            join chain.heads using (instance_id, epoch)
            cross join (values ('tail'), ('scrub')) as loops (loop)
            left join chain.checkpoints
                on (checkpoints.instance_id, checkpoints.loop, checkpoints.epoch, checkpoints.shard)
                = (heads.instance_id, loops.loop, heads.epoch, heads.shard)
            cross join lateral (
                select cycle_completed_at + greatest(
                    policy.scrub_interval, least(20 * (cycle_completed_at - cycle_started_at), policy.scrub_max_age / 3)
                )
            ) as scrub (rests_until)
            where epochs.instance_id = instances.instance_id and heads.shard between 0 and epochs.shard_count - 1
                and case loops.loop
                    when 'tail' then chain._is_due(
                        checkpoints, (heads.seq, heads.hash) <> (cursor_seq, cursor_hash), heartbeat
                    )
                    else chain._is_due(checkpoints, (statement_timestamp() < scrub.rests_until) is not true, null)
                end
            order by loops.loop desc, epochs.epoch desc, heads.shard
        )
    )
    from chain.instances
    join chain.families on families.family = instances.family and application is not distinct from p_application
    cross join chain.policy
    cross join chain._is_breached(instances.instance_id) as breached
    cross join lateral (select policy.stale_after / 12) as beat (heartbeat)
    left join chain.checkpoints as family_row
        on family_row.instance_id = instances.instance_id and family_row.loop = 'family'
    where instances.sealed_at is null
    order by instances.family;
end;
$$;

comment on function chain.verifier_work(text) is
'What the verifier has to do: each family, whether it is breached, and which of its loops are due. The families are '
'this database''s own, or else those of one application.';
