create or replace function chain._size_at(p_tree chain.trees, p_anchor_seq bigint)
returns bigint
language plpgsql
stable
set enable_seqscan = off -- A plan cached while the table was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
as $$
declare
    v_low bigint := 0;
    v_high bigint := p_tree.size;
    v_middle bigint;
begin
    while v_low < v_high loop
        v_middle := (v_low + v_high) / 2;
        if p_anchor_seq >= (
            select anchor_seq from chain.leaves where tree_id = p_tree.tree_id and leaf_index = v_middle
        ) then
            v_low := v_middle + 1;
        else
            v_high := v_middle;
        end if;
    end loop;
    return v_low;
end;
$$;

comment on function chain._size_at is
'How many leaves a tree had at an earlier anchor, by a binary search.';
