create or replace function chain.unknown_objects(p_instance_id uuid, p_paths text[], p_versions text[])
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
        case when anchor.is_pruned then '' else encode(anchor.manifest_hash, 'hex') end,
        case when anchor.submitted_at is null then anchor.jws end
    from (
        select *, substring(path from '/00([0-9]{18})$')::bigint as seq, count(*) over (partition by path) as versions
        from unnest(p_paths, p_versions) with ordinality as given (path, version)
    ) as listed
    -- A pruned anchor is under the token of the next one that has a row.
    left join lateral (
        select *, seq > listed.seq as is_pruned from chain.anchors
        where instance_id = p_instance_id and seq >= listed.seq order by seq limit 1
    ) as anchor
        on listed.path = concat_ws('/', instance_id, family, recovery_token, lpad(listed.seq::text, 20, '0'))
        and (not anchor.is_pruned or listed.seq between 1 and (
            select pruned_through from chain.instances where instance_id = p_instance_id
        ))
    where case
        when anchor.is_pruned then listed.versions > 1
        else anchor.submitted_at is null or anchor.object_version is distinct from listed.version
    end
    order by 1;
$$;

comment on function chain.unknown_objects is
'The listed object versions that are not a submitted anchor of the instance. Each comes with its index in the list, '
'and with the anchor that belongs at its path, if there is one. Where that is pruned, the hash is empty.';
