create or replace function chain._trees_end_at(p_instance chain.instances, p_tips jsonb)
returns boolean
language sql
stable
as $$
    select coalesce(
        (
            select tips = p_tips and remaining = '[]' from chain.tree_targets
            where (instance_id, anchor_seq) = (p_instance.instance_id, p_instance.anchor_seq + 1)
        ),
        (
            select manifest ? 'trees' and manifest -> 'tips' = p_tips from chain.anchors
            where (instance_id, seq) = (p_instance.instance_id, p_instance.anchor_seq)
        ),
        false
    );
$$;

comment on function chain._trees_end_at is
'Whether the trees for an instance''s next anchor hold just the events up to these tips.';
