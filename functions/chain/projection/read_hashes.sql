create or replace function chain.read_hashes(p_instance_id uuid, p_marks jsonb)
returns jsonb
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select coalesce(jsonb_agg(jsonb_build_object(
        'purged_through', coalesce(purged_through, 0),
        'hash', encode(chain._hash_at(family, p_instance_id, mark.epoch, mark.shard, mark.seq), 'hex')
    ) order by ordinality), '[]')
    from rows from (jsonb_to_recordset(p_marks) as (epoch int, shard int, seq bigint)) with ordinality as mark
    left join chain.heads on (instance_id, heads.epoch, heads.shard) = (p_instance_id, mark.epoch, mark.shard);
$$;

comment on function chain.read_hashes is
'The hash that the chain has at each {"epoch", "shard", "seq"}, and how far that shard is purged.';
