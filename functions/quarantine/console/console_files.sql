create or replace function quarantine.console_files(
    p_search text,
    p_folder text,
    p_show text,
    p_cursor text,
    p_caller jsonb,
    p_uploader text default null,
    p_metadata text default null
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    c_limit constant int := 50;
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_page quarantine.files[] := quarantine._list_files(
        p_search, p_folder, p_show, p_cursor, p_uploader, p_metadata, c_limit + 1, v_caller
    );
begin
    return json_build_object(
        'items', array(
            select json_build_object(
                'file', quarantine._file_json(file, v_caller), 'standing', quarantine._display_status(file)
            )
            from unnest(v_page[:c_limit]) as file
        ),
        'next', case when cardinality(v_page) > c_limit then
            case when quarantine._is_blocked(v_page[c_limit]) then 'held_' else 'rest_' end || (v_page[c_limit]).id
        end
    );
end;
$$;

comment on function quarantine.console_files is
'A page of files, or of a queue. See _list_files.';
