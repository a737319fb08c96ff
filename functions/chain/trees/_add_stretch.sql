create or replace function chain._add_stretch(
    p_instance chain.instances,
    p_epoch int,
    p_shard int,
    p_after bigint,
    p_through bigint
)
returns void
language plpgsql
set enable_seqscan = off -- A plan cached while the table was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
as $$
declare
    v_is_internal boolean := (chain._local_family(p_instance.family)).internal;
    v_added record;
    v_tree chain.trees;
    v_count bigint := 0;
begin
    for v_added in
        select tree, array_agg(seq) as seqs, array_agg(event_hash) as hashes
        from (
            select chain._tree_of(v_is_internal, tenant, event_type, payload) as tree, seq, event_hash::bytea
            from chain._all_events()
            where (family, instance_id, epoch, shard) = (p_instance.family, p_instance.instance_id, p_epoch, p_shard)
                and seq > p_after and seq <= p_through
            order by 1, 2
        ) as events
        group by tree
    loop
        select * into v_tree from chain.trees where instance_id = p_instance.instance_id and tenant = v_added.tree;
        if not found then
            insert into chain.trees (instance_id, tenant, anchor_seq) values (p_instance.instance_id, v_added.tree, 0)
            returning * into v_tree;
        end if;
        v_tree.anchor_seq := p_instance.anchor_seq + 1;
        perform chain._append_leaves(v_tree, p_epoch, p_shard, v_added.seqs, v_added.hashes);
        v_count := v_count + cardinality(v_added.seqs);
    end loop;
    perform chain._refuse_gap(v_count, p_through - p_after);
end;
$$;

comment on function chain._add_stretch is
'Makes a leaf of each event in a stretch of one shard, for the instance''s next anchor.';
