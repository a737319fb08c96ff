-- A signature cannot be withdrawn, so nothing is signed for a breached chain, or one whose heads disagree with its
-- rows.
create or replace function chain.anchors_due(p_signs_purges boolean default false)
returns table (
    family text,
    newest_jws text,
    next_manifest text
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set jit = off -- On large tables, compiling would take far longer than running.
as $$
begin
    return query
    select
        instances.family,
        newest.jws,
        case when newest.seq is null or newest.submitted_at is not null
            -- Dated after the snapshot, so that whatever a manifest covers was committed before its time.
            then chain._canonical(chain._manifest(instances, heads.tips, clock_timestamp(), proposed.kind))
        end
    from chain.instances
    join chain.families on families.family = instances.family and families.application is null
    cross join chain.policy
    cross join chain._current_epoch(instances.instance_id) as latest
    left join chain.anchors as newest on (newest.instance_id, newest.seq) = (instances.instance_id, anchor_seq)
    cross join chain._tips(latest) as heads (tips)
    cross join lateral (
        select min(kind) as kind from chain.proposed_boundaries
        where instance_id = instances.instance_id and (p_signs_purges or kind <> 'purge_boundary')
    ) as proposed
    where case
        when instances.sealed_at is not null or chain._is_breached(instances.instance_id) then false
        when newest.seq is not null and newest.submitted_at is null then true
        when latest.state <> 'closing' and proposed.kind is null and newest.recovery_token = instances.recovery_token
        -- An anchor dated in the future means that the clock was set back. Then a new one is due at once.
        and clock_timestamp() between newest.issued_at and newest.issued_at + case
            when heads.tips = newest.manifest -> 'tips' then policy.idle_anchor_interval
            else policy.anchor_interval
        end then false
        else (newest.seq is null or latest.state in ('active', 'closing'))
            and chain._tips_are_chained(latest, heads.tips)
    end;
end;
$$;

comment on function chain.anchors_due(boolean) is
'The emitter''s work: for each family, the anchor that still awaits the store, or else the manifest to sign next.';
