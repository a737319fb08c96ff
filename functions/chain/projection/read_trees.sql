create or replace function chain.read_trees(p_instance_id uuid, p_anchor_seq bigint)
returns jsonb
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select coalesce(jsonb_object_agg(tenant, jsonb_build_object(
        'size', size, 'peaks', array(select encode(peak, 'hex') from unnest(chain._peaks(tree_id, 0, size)) as peak)
    )), '{}')
    from chain._trees_at(p_instance_id, p_anchor_seq);
$$;

comment on function chain.read_trees is
'Each tenant''s tree at an anchor, with the hashes that a verifier needs to add leaves to it.';
