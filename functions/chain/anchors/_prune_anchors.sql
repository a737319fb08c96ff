create or replace function chain._prune_anchors(p_before timestamptz)
returns void
language plpgsql
as $$
declare
    v_instance record;
begin
    for v_instance in
        select instance_id, pruned_through, (
            select max(seq) from chain.anchors
            where instance_id = instances.instance_id and issued_at < p_before
                and seq > pruned_through and seq < least(trusted_anchor_seq, pruned_through + 20000)
        ) as through
        from chain.instances join chain.checkpoints using (instance_id)
        -- A verifier of 0.1.0 would take a missing row for a breach.
        where (loop = 'family') and trusted_anchor_seq is not null and chain._manifest_version() = 2
        for no key update of instances skip locked
    loop
        continue when v_instance.through is null;
        update chain.instances set pruned_through = v_instance.through where instance_id = v_instance.instance_id;
        with pruned as (
            delete from chain.anchors
            where instance_id = v_instance.instance_id and seq <= v_instance.through
                and chain._is_prunable(anchors)
                -- The last anchor under each token says where those before it are.
                and recovery_token = (
                    select next.recovery_token from chain.anchors as next
                    where next.instance_id = anchors.instance_id and next.seq > anchors.seq order by next.seq limit 1
                )
            returning seq
        )
        delete from chain.anchor_attempts where instance_id = v_instance.instance_id and seq in (table pruned);
    end loop;
end;
$$;

comment on function chain._prune_anchors is
'Forgets the rows of old anchors on which nothing rests. The store keeps them, and a full verification reads them '
'there.';
