create or replace function chain.unknown_objects(
    p_instance_id uuid,
    p_paths text[],
    p_versions text[]
)
returns table (
    place int,
    manifest_hash text,
    unsubmitted_jws text
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select
        listed.ordinality::int,
        encode(anchors.manifest_hash, 'hex'),
        case when anchors.submitted_at is null then anchors.jws end
    from unnest(p_paths, p_versions) with ordinality as listed (path, version)
    left join chain.anchors
        on anchors.instance_id = p_instance_id and anchors.seq = substring(listed.path from '/00([0-9]{18})$')::bigint
        and listed.path = concat_ws('/', instance_id, family, recovery_token, lpad(seq::text, 20, '0'))
    where anchors.submitted_at is null or anchors.object_version is distinct from listed.version
    order by 1;
$$;

comment on function chain.unknown_objects(uuid, text[], text[]) is
'The listed object versions that are not a submitted anchor of the instance. Each comes with its index in the list, '
'and with the anchor that belongs at its path, if there is one.';
