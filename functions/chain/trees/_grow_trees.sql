create or replace function chain._grow_trees(p_instance chain.instances)
returns chain.tree_targets
language plpgsql
as $$
declare
    v_budget bigint := 20000;
    v_target chain.tree_targets;
    v_next record;
    v_through bigint;
begin
    -- Of two emitters, the second waits here, and then finds the first one's work or its anchor.
    perform from chain.instances where (instance_id, anchor_seq) = (p_instance.instance_id, p_instance.anchor_seq)
    for no key update;
    if not found then
        return null;
    end if;

    select * into v_target from chain.tree_targets
    where instance_id = p_instance.instance_id and anchor_seq = p_instance.anchor_seq + 1;
    if not found then
        v_target := chain._next_tree_target(p_instance);
    end if;

    while v_budget > 0 and v_target.remaining <> '[]' loop
        select * into v_next
        from jsonb_to_record(v_target.remaining -> 0) as stretch (epoch int, shard int, after bigint, through bigint);
        v_through := least(v_next.through, v_next.after + v_budget);
        perform chain._add_stretch(p_instance, v_next.epoch, v_next.shard, v_next.after, v_through);
        v_budget := v_budget - (v_through - v_next.after);
        v_target.remaining := case
            when v_through = v_next.through then v_target.remaining - 0
            else jsonb_set(v_target.remaining, '{0, after}', to_jsonb(v_through))
        end;
    end loop;

    insert into chain.tree_targets select v_target.*
    on conflict (instance_id) do update
    set anchor_seq = excluded.anchor_seq, tips = excluded.tips, starts = excluded.starts,
        remaining = excluded.remaining, aimed_at = excluded.aimed_at;
    return v_target;
exception when sqlstate 'LC010' then
    -- Rows are missing, which the verifier reports. A signature on these trees could never be put right.
    return null;
end;
$$;

comment on function chain._grow_trees is
'One bounded step towards the trees of an instance''s next anchor. They are ready once nothing remains. Null if they '
'cannot grow now.';
