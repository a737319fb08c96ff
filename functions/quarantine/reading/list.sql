create or replace function quarantine.list(
    p_folder text,
    p_scan_status text,
    p_review_status text,
    p_sha256 text,
    p_cursor uuid,
    p_limit int,
    p_caller jsonb,
    p_filter jsonb default '{}'
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_limit int := quarantine._page_size(p_limit, 50);
    v_page quarantine.files[] := quarantine._matching_files(v_caller, p_filter || jsonb_build_object(
        'folder', p_folder, 'scan_status', p_scan_status, 'review_status', p_review_status, 'sha256', p_sha256
    ), p_cursor, v_limit + 1);
begin
    return json_build_object(
        'items', array(select quarantine._file_json(file, v_caller) from unnest(v_page[:v_limit]) as file),
        'next', case when cardinality(v_page) > v_limit then (v_page[v_limit]).id end
    );
end;
$$;

comment on function quarantine.list is
'A page of the tenant''s files that are not deleted. A null matches all. p_filter may have name, uploaded_by, since, '
'until, metadata, and the order newest or oldest.';
