-- A signature cannot be withdrawn, so nothing is signed for a breached chain, or one whose heads disagree with its
-- rows.
create or replace function chain.anchors_due(
    p_signs_purges boolean default false,
    p_signs_erasures boolean default false
)
returns table (
    family text,
    newest_jws text,
    next_manifest text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set jit = off -- On large tables, compiling would take far longer than running.
as $$
declare
    v_due record;
    v_target chain.tree_targets;
begin
    for v_due in
        select
            instances as instance, newest.jws, heads.tips, proposed.kind, latest.state = 'closing' as is_closing,
            newest.seq is not null and newest.submitted_at is null as awaits_store
        from chain.instances
        join chain.families on families.family = instances.family and families.application is null
        cross join chain.policy
        cross join chain._current_epoch(instances.instance_id) as latest
        left join chain.anchors as newest on (newest.instance_id, newest.seq) = (instances.instance_id, anchor_seq)
        left join chain.tree_targets as target on target.instance_id = instances.instance_id
        cross join chain._tips(latest) as heads (tips)
        cross join chain._proposed_kind(instances.instance_id, p_signs_purges, p_signs_erasures) as proposed (kind)
        where case
            when instances.sealed_at is not null or chain._is_breached(instances.instance_id) then false
            when newest.seq is not null and newest.submitted_at is null then true
            when latest.state <> 'closing' and proposed.kind is null
            and newest.recovery_token = instances.recovery_token
            -- An anchor dated in the future means that the clock was set back. Then a new one is due at once.
            and clock_timestamp() between newest.issued_at and case
                when heads.tips = newest.manifest -> 'tips' then newest.issued_at + policy.idle_anchor_interval
                -- After an outage, the newest anchor has the tips from when that began.
                else least(newest.issued_at, target.aimed_at) + policy.anchor_interval
            end then false
            else (newest.seq is null or latest.state in ('active', 'closing'))
                and chain._tips_are_chained(latest, heads.tips)
        end
        order by instances.family
    loop
        v_target.tips := v_due.tips;
        v_target.remaining := '[]';
        if not v_due.awaits_store and chain._manifest_version() = 2 then
            v_target := chain._grow_trees(v_due.instance);
            continue when v_target.tips is null;
        end if;

        family := (v_due.instance).family;
        newest_jws := case when v_target.remaining = '[]' then v_due.jws end;
        -- Dated after the tips were read, so that whatever a manifest covers was committed before its time.
        next_manifest := case when not v_due.awaits_store and v_target.remaining = '[]' then chain._canonical(
            chain._manifest(v_due.instance, v_target.tips, clock_timestamp(), case
                -- The trees aimed at earlier tips. The closure comes next.
                when v_due.is_closing and v_target.tips <> v_due.tips then 'periodic_tip'
                else v_due.kind
            end)
        ) end;
        return next;
    end loop;
end;
$$;

comment on function chain.anchors_due is
'The emitter''s work: for each family, the anchor that still awaits the store, or else the manifest to sign next. It '
'grows the trees for that by one step. A row with neither means that they need more steps.';
