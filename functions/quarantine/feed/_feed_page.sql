-- Built as json, because each step of building a jsonb copies all that is in it.
create or replace function quarantine._feed_page(
    p_caller quarantine.caller,
    p_after text,
    p_limit int
)
returns json
language plpgsql
stable
as $$
declare
    v_page record := quarantine._feed_events(p_caller.tenant, p_after, p_limit);
    v_without_roles quarantine.caller := quarantine._service('feed');
begin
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
        where p_caller.folders is null
            or (select quarantine._is_visible(files, p_caller) from quarantine.files where id = file_id::uuid)
        order by listed.ordinality
    ));
end;
$$;

comment on function quarantine._feed_page is
'A page of the feed as consumers get it: only the files that the caller may see, and no signature name for anyone.';
