create or replace function chain.report_objects(
    p_token uuid,
    p_paths text[],
    p_versions text[],
    p_delete_markers boolean[]
)
returns bigint[]
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    with found as (
        insert into chain.foreign_objects (family, path, version, is_delete_marker)
        select distinct instances.family, listed.*
        from unnest(p_paths, p_versions, p_delete_markers) as listed, chain.instances
        where instance_id in (
            select instance_id from chain.checkpoints where token = p_token and loop = 'family'
            union all
            select instance_id from chain.jobs where token = p_token
        )
        on conflict on constraint an_object_version_is_listed_once do update set last_seen_at = clock_timestamp()
        returning object_id, acknowledged_at
    )
    select case when count(*) > 0 then
        coalesce(array_agg(object_id order by object_id) filter (where acknowledged_at is null), '{}')
    end from found;
$$;

comment on function chain.report_objects(uuid, text[], text[], boolean[]) is
'Records object versions that are not ours, and returns the ids of those that nobody has acknowledged. Null if the
token is neither a family''s lease nor a job''s claim.';
