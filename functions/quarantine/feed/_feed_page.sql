-- Built as json, because each step of building a jsonb copies all that is in it.
create or replace function quarantine._feed_page(
    p_caller quarantine.caller,
    p_after text,
    p_limit int,
    p_family text,
    p_types text[] default '{}'
)
returns json
language plpgsql
stable
as $$
declare
    v_page record := quarantine._feed_events(p_caller.tenant, p_after, p_limit, p_family);
    v_without_roles quarantine.caller := quarantine._service('feed');
begin
    if p_family is not null then
        return json_build_object('next', v_page.next_cursor, 'more', v_page.more, 'items', array(
            select json_build_object(
                'id', event_id, 'family', family, 'type', event_type, 'timestamp', chain._utc(received_at),
                'actor', actor, 'resource', resource, 'submitter', submitter, 'data', shown -> 'data', 'payload', shown,
                'cursor', cursor
            )
            from rows from (unnest(v_page.cursors), unnest(v_page.events)) with ordinality as listed (cursor), lateral (
                select case when family = 'files' then quarantine._redact(payload, p_caller, '{data}') else payload end
            ) as redacted (shown)
            where (p_types = '{}' or event_type = any(p_types))
                and not (family = 'files' and chain._is_operators_event(event_type, resource))
            order by listed.ordinality
        ));
    end if;

    return json_build_object('next', v_page.next_cursor, 'more', v_page.more, 'items', array(
        select json_build_object(
            'id', event_id,
            'type', payload -> 'type',
            'timestamp', chain._utc(received_at),
            'actor', payload -> 'actor',
            'file_id', file_id,
            'data', quarantine._redact(payload -> 'data', v_without_roles, p_path_to_data => '{}'),
            'cursor', cursor
        )
        from rows from (unnest(v_page.cursors), unnest(v_page.events)) with ordinality as listed (cursor),
            substr(payload ->> 'resource', length('file/') + 1) as file_id
        where case when p_types = '{}' then event_type <> 'file.download_refused' else event_type = any(p_types) end
            and (p_caller.folders is null
                or (select quarantine._is_visible(files, p_caller) from quarantine.files where id = file_id::uuid))
        order by listed.ordinality
    ));
end;
$$;

comment on function quarantine._feed_page is
'A page of the feed as consumers get it, of these types or all. Without a family it has only the files that the '
'caller may see, no signature name for anyone, and refused downloads only if they are asked for.';
