create or replace function chain.export_header(p_family text)
returns jsonb
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select jsonb_build_object(
        -- Version 2 adds only lines for events that are gone, so an export that can have none keeps version 1.
        'format', case
            when exists (
                select from chain.erasure_records join chain.instances using (instance_id) where family = p_family
            ) or exists (
                select from chain.heads join chain.trees using (instance_id)
                where family = p_family and purged_through > 0
            ) then 'lazaretto.export.v2'
            else 'lazaretto.export.v1'
        end,
        'family', family,
        'exported_at', chain._utc(now()),
        'rules', jsonb_build_object(
            'source', source, 'fields', fields, 'required', required, 'type_prefixes', type_prefixes
        ),
        'anchor_seqs', (
            select coalesce(jsonb_object_agg(instance_id, (
                select coalesce(max(seq), 0) from chain.anchors
                where instance_id = instances.instance_id and submitted_at is not null
            )), '{}')
            from chain.instances where family = p_family
        ),
        'purged', array(
            select jsonb_build_object(
                'instance', instance_id, 'epoch', epoch, 'shard', shard, 'seq', purged_through,
                'hash', encode(purged_hash, 'hex')
            )
            from chain.heads where family = p_family and purged_hash is not null
        ),
        'erasures', array(
            select record from chain.erasure_records join chain.instances using (instance_id)
            where family = p_family and erased_at is not null
        ),
        'incidents', array(
            select to_jsonb(incident_list) from chain.incident_list where family = p_family order by incident_id
        ),
        'acknowledged', array(
            select to_jsonb(foreign_objects) from chain.foreign_objects where acknowledged_at is not null
        )
    )
    from chain._local_family(p_family);
$$;

comment on function chain.export_header(text) is
'The first line of an export. Call it in the snapshot from which the events are read.';
