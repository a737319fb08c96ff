create or replace function chain._leaf_lines(
    p_instance_id uuid,
    p_tenant text,
    p_from bigint,
    p_to bigint
)
returns setof text
language plpgsql
stable
set enable_seqscan = off -- A plan cached while the table was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
as $$
declare
    v_family text := (select family from chain.instances where instance_id = p_instance_id);
    v_tree_id bigint := (select tree_id from chain.trees where instance_id = p_instance_id and tenant = p_tenant);
    v_leaf chain.leaves;
    v_event chain.events;
    v_line text;
    v_bytes bigint := 0;
begin
    for v_leaf in
        select * from chain.leaves where tree_id = v_tree_id and leaf_index >= p_from and leaf_index < p_to
        order by leaf_index
    loop
        select * into v_event from chain._all_events()
        where (family, instance_id, epoch, shard, seq)
            = (v_family, p_instance_id, v_leaf.epoch, v_leaf.shard, v_leaf.seq);
        v_line := case when v_event.formula_version > 0 then chain._hashed_json(v_event) else jsonb_build_object(
            'gone', case when v_event.seq is null then 'purged' else 'erased' end,
            'epoch', v_leaf.epoch, 'shard', v_leaf.shard, 'seq', v_leaf.seq,
            'event_hash', encode(v_leaf.event_hash, 'hex')
        ) end;
        return next v_line;
        v_bytes := v_bytes + octet_length(v_line);
        exit when v_bytes > 1024 * 1024;
    end loop;
end;
$$;

comment on function chain._leaf_lines is
'A line of a tenant''s export for each of these leaves. It stops early after a MiB.';
