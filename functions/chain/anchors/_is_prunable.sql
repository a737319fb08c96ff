create or replace function chain._is_prunable(p_anchor chain.anchors)
returns boolean
language sql
stable
as $$
    select p_anchor.seq <= pruned_through and (
        p_anchor.kind = 'periodic_tip' or p_anchor.kind in ('archive_watermark', 'purge_boundary') and exists (
            select from chain.anchors
            where instance_id = p_anchor.instance_id and kind = p_anchor.kind and kind <> 'periodic_tip'
                and seq > p_anchor.seq and seq <= pruned_through
        )
    )
    from chain.instances where instance_id = p_anchor.instance_id;
$$;

comment on function chain._is_prunable is
'Whether an anchor is old enough to be in the store alone, and a later one says all that it says.';
