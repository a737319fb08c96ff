create or replace function chain._trees_json(p_instance chain.instances)
returns jsonb
language sql
stable
as $$
    select (chain._top_tree(p_instance.instance_id, p_instance.anchor_seq + 1)).signed || jsonb_build_object('starts', (
        select starts from chain.tree_targets
        where (instance_id, anchor_seq) = (p_instance.instance_id, p_instance.anchor_seq + 1)
    ));
$$;

comment on function chain._trees_json is
'The key trees of an instance''s next manifest, which may still hold a null.';
