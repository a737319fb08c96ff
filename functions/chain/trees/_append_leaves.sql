create or replace function chain._append_leaves(
    p_tree chain.trees,
    p_epoch int,
    p_shard int,
    p_seqs bigint[],
    p_hashes bytea[]
)
returns void
language plpgsql
as $$
declare
    v_prefix bytea := '\x00' || int4send(p_epoch) || int4send(p_shard);
    v_peaks bytea[] := chain._peaks(p_tree.tree_id, 0, p_tree.size);
    v_top int := cardinality(v_peaks);
    v_nodes bytea[] := array[]::bytea[];
    v_hash bytea;
    v_completed bytea;
    v_before bigint;
begin
    for v_index in 1..cardinality(p_seqs) loop
        v_hash := sha256(v_prefix || int8send(p_seqs[v_index]) || p_hashes[v_index]);
        v_completed := v_hash;
        -- Like a carry in binary addition: each trailing 1 in the size is a peak as high as the new one.
        v_before := p_tree.size + v_index - 1;
        while v_before & 1 = 1 loop
            v_hash := sha256('\x01' || v_peaks[v_top] || v_hash);
            v_completed := v_completed || v_hash;
            v_top := v_top - 1;
            v_before := v_before >> 1;
        end loop;
        v_top := v_top + 1;
        v_peaks[v_top] := v_hash;
        v_nodes[v_index] := v_completed;
    end loop;

    insert into chain.leaves (tree_id, leaf_index, anchor_seq, seq, epoch, shard, event_hash, nodes)
    select p_tree.tree_id, p_tree.size + ordinality - 1, p_tree.anchor_seq, seq, p_epoch, p_shard, event_hash, nodes
    from unnest(p_seqs, p_hashes, v_nodes) with ordinality as added (seq, event_hash, nodes);

    update chain.trees
    set size = size + cardinality(p_seqs), root = chain._fold_peaks(v_peaks[:v_top]), anchor_seq = p_tree.anchor_seq
    where tree_id = p_tree.tree_id;
end;
$$;

comment on function chain._append_leaves is
'Adds events of one shard to a tree, for the anchor that p_tree names.';
