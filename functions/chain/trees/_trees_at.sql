create or replace function chain._trees_at(p_instance_id uuid, p_anchor_seq bigint)
returns setof chain.trees
language plpgsql
stable
as $$
declare
    v_tree chain.trees;
begin
    for v_tree in select * from chain.trees where instance_id = p_instance_id order by tenant loop
        if v_tree.anchor_seq > p_anchor_seq then
            v_tree.size := chain._size_at(v_tree, p_anchor_seq);
            v_tree.root := chain._fold_peaks(chain._peaks(v_tree.tree_id, 0, v_tree.size));
        end if;
        if v_tree.size > 0 then
            return next v_tree;
        end if;
    end loop;
end;
$$;

comment on function chain._trees_at is
'The trees as an anchor covers them, in the order of their tenants.';
