create or replace function quarantine.disagreements_with_chain()
returns table (
    finding text,
    file_id uuid,
    object_key text
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    with latest as (
        select distinct on (resource) resource, tenant, data
        from (
            select resource, tenant, payload from chain._all_events() where family = 'files'
            union all
            select payload ->> 'resource', tenant, payload from chain.staged where family = 'files'
        ) as events
        cross join lateral (select payload -> 'data' as data) as state
        -- A detection carries the digest of what was read, which need not be the row's.
        where resource ^@ 'file/' and data ? 'revision' and payload ->> 'type' <> 'file.malware_detected'
        order by resource, data -> 'revision' desc
    ),
    compared as (
        select
            case
                when files.id is null then case when data ->> 'upload_state' <> 'receiving' then 'event_without_row' end
                -- A purge may have removed the event for the row's current revision.
                when coalesce((data ->> 'revision')::bigint, 0) < files.revision
                    and exists (select from chain.heads where family = 'files' and purged_through > 0) then null
                when latest.resource is null then case when upload_state <> 'receiving' then 'row_without_event' end
                when latest.tenant <> files.tenant or not data @> jsonb_strip_nulls(jsonb_build_object(
                    'viewable', viewable,
                    'scan_status', scan_status,
                    'review_status', review_status,
                    'sha256', case when data ? 'sha256' then encode(files.sha256, 'hex') end
                )) or (data ->> 'revision')::bigint > files.revision then 'row_disagrees_with_chain'
            end as finding,
            coalesce(files.id, substr(latest.resource, 6)::uuid) as file_id,
            files.object_key
        from latest full join quarantine.files on latest.resource = 'file/' || files.id
    )
    select * from compared where finding is not null order by file_id;
$$;

comment on function quarantine.disagreements_with_chain() is
'Files whose row is not what their latest event says, and files that have only the one or the other.';
