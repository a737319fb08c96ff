create or replace function chain._top_tree(
    p_instance_id uuid,
    p_anchor_seq bigint,
    p_tenant text default null,
    out signed jsonb,
    out tree_id bigint,
    out proof jsonb
)
language plpgsql
stable
as $$
declare
    v_level bytea[] := array[]::bytea[];
    v_tree chain.trees;
    v_index int;
    v_path text[] := array[]::text[];
begin
    for v_tree in select * from chain._trees_at(p_instance_id, p_anchor_seq) loop
        if v_tree.tenant = p_tenant then
            tree_id := v_tree.tree_id;
            v_index := cardinality(v_level);
            proof := jsonb_build_object(
                'tenant', p_tenant, 'size', v_tree.size, 'root', encode(v_tree.root, 'hex'), 'leaf', v_index
            );
        end if;
        v_level := v_level
            || sha256('\x00' || int8send(v_tree.size) || v_tree.root || convert_to(v_tree.tenant, 'UTF8'));
    end loop;
    signed := jsonb_build_object('count', cardinality(v_level));

    -- The last node of an odd level moves up as it is.
    while cardinality(v_level) > 1 loop
        v_path := v_path || encode(v_level[(v_index # 1) + 1], 'hex');
        v_index := v_index / 2;
        v_level := array(
            select coalesce(sha256('\x01' || v_level[place] || v_level[place + 1]), v_level[place])
            from generate_series(1, cardinality(v_level), 2) as place
        );
    end loop;
    signed := signed || jsonb_build_object('root', encode(coalesce(v_level[1], sha256('')), 'hex'));
    proof := proof || jsonb_build_object('path', array_remove(v_path, null));
end;
$$;

comment on function chain._top_tree is
'The tree over all of an anchor''s trees, as its manifest gives it. With a tenant, also that tenant''s tree and its '
'path.';
