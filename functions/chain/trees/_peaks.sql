create or replace function chain._peaks(p_tree_id bigint, p_from bigint, p_to bigint)
returns bytea[]
language plpgsql
stable
set enable_seqscan = off -- A plan cached while the table was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
as $$
declare
    v_peaks bytea[] := array[]::bytea[];
    v_end bigint := p_from;
begin
    for v_level in reverse 52..0 loop
        continue when (p_to - p_from) >> v_level & 1 = 0;
        v_end := v_end + (1::bigint << v_level);
        v_peaks := v_peaks || (
            select substring(nodes from 32 * v_level + 1 for 32) from chain.leaves
            where tree_id = p_tree_id and leaf_index = v_end - 1
        );
    end loop;
    return v_peaks;
end;
$$;

comment on function chain._peaks is
'The hashes of the complete subtrees that make up a node''s leaves, from p_from to before p_to, largest first.';
