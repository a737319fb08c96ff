create or replace function quarantine._events_to_erase(
    p_tenant text,
    p_person text,
    p_named uuid[],
    p_files quarantine.erasure_item[],
    p_families text[]
)
returns setof quarantine.erasure_item
language sql
stable
as $$
    with erased as (
        select 'file/' || id as resource from unnest(p_files) where stays_because is null
    )
    select family, event_id, event_type, stays.because, case when stays.because is null then
        chain._erasure_obstacle(family, p_tenant, resource, received_at)
    end
    from chain._erasable_events(p_tenant)
    cross join lateral (
        select case
            when is_sealed then 'its chain is sealed'
            when family <> 'files' or resource in (table erased) then null
            -- A release must not be hidden, so a decision goes only with its file, even when it is named.
            when event_type in (
                'file.scan_overridden', 'file.accepted', 'file.rejected', 'file.acceptance_revoked', 'file.refused',
                'file.marked_reviewed'
            ) then 'a decision on a file that stays'
            -- Without its latest verdict, a file's receipt would show the one before.
            when event_type in ('file.scan_completed', 'file.upload_failed') then 'a verdict on a file that stays'
            when event_id = any(p_named) then null
            when event_type in ('file.downloaded', 'file.download_refused', 'file.link_created', 'key.ticket_created')
                or payload #> '{data, downloaded_by}' @> to_jsonb(p_person) and actor <> p_person then null
            else 'a change to a file or a setting that stays'
        end
    ) as stays (because)
    where (p_families = '{}' or family = any(p_families)) and (
        actor = p_person or event_id = any(p_named)
        or family = 'files' and (resource in (table erased) or payload #> '{data, downloaded_by}' @> to_jsonb(p_person))
    );
$$;

comment on function quarantine._events_to_erase is
'A person''s events, the named ones, and those of the files that are erased.';
