create or replace function chain._receipt(p_family text, p_tenant text, p_event_ids uuid[])
returns jsonb
language plpgsql
stable
set enable_seqscan = off -- A plan cached while the table was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
as $$
declare
    v_tree record;
    v_event chain.events;
    v_leaf bigint;
    v_events jsonb[];
begin
    perform chain._require_proofs();
    perform chain._attest(p_family, p_tenant, wanted) from unnest(p_event_ids) as wanted;
    select * into v_tree from chain._signed_tree(p_family, p_tenant);

    for v_event in
        select event.* from unnest(p_event_ids) as wanted, chain._find_event(p_family, p_tenant, wanted) as event
        order by event.received_at
    loop
        -- `offset 0` forces the index on the position, as in chain._find_event.
        select leaf_index into v_leaf from (
            select * from chain.leaves where (shard, epoch, seq) = (v_event.shard, v_event.epoch, v_event.seq) offset 0
        ) as same_position
        where tree_id = v_tree.tree_id;
        if not found then
            raise exception 'the event is not in the tenant''s tree'
                using errcode = 'LC008', hint = 'Events about the installation belong to its operators.';
        end if;
        v_events := v_events || (chain._hashed_json(v_event) || jsonb_build_object(
            'leaf', v_leaf, 'path', chain._leaf_path(v_tree.tree_id, v_leaf, (v_tree.proof ->> 'size')::bigint)
        ));
    end loop;

    return jsonb_build_object(
        'format', 'lazaretto.receipt.v1',
        'anchor', v_tree.jws,
        'transitions', chain._transitions(),
        'tree', v_tree.proof,
        'events', v_events
    );
end;
$$;

comment on function chain._receipt is
'A receipt for some of a tenant''s events. It refuses for the same causes as an attestation.';
