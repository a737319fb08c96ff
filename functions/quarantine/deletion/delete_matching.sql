create or replace function quarantine.delete_matching(
    p_filter jsonb,
    p_dry_run boolean,
    p_cursor uuid,
    p_limit int,
    p_caller jsonb
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'delete');
    v_limit int := quarantine._page_size(p_limit, 1000);
    v_page quarantine.files[] := quarantine._matching_files(v_caller, p_filter, p_cursor, v_limit + 1);
    v_file quarantine.files;
    v_files int := 0;
    v_bytes bigint := 0;
    v_on_hold int := 0;
begin
    if (jsonb_strip_nulls(p_filter) - 'order' not in ('{}', '{"metadata": {}}')) is not true then
        raise exception 'deleting by filter needs a filter'
            using errcode = 'LZ030', hint = 'To delete every file, give until with the present time.';
    end if;
    perform quarantine._lock_out_new_holds();
    for v_file in select * from unnest(v_page[:v_limit]) order by id loop
        if exists (select from quarantine.files_on_hold where file_id = v_file.id) then
            v_on_hold := v_on_hold + 1;
            continue;
        elsif p_dry_run is false then
            -- If its labels or its state have changed since it was read, it may no longer match.
            select * into v_file from quarantine.files
            where id = v_file.id and (name, folder, metadata, review_status)
                is not distinct from (v_file.name, v_file.folder, v_file.metadata, v_file.review_status)
                and (scan_status = v_file.scan_status or p_filter ->> 'scan_status' is null)
            for no key update;
            continue when not found;
            perform quarantine._delete(v_file, v_caller, 'filter');
        end if;
        v_files := v_files + 1;
        v_bytes := v_bytes + v_file.size_bytes;
    end loop;
    return json_build_object(
        'dry_run', p_dry_run is not false, 'files', v_files, 'bytes', v_bytes, 'on_hold', v_on_hold,
        'next', case when cardinality(v_page) > v_limit then (v_page[v_limit]).id end
    );
end;
$$;

comment on function quarantine.delete_matching is
'Counts a page of the files that match a filter, and deletes them only if p_dry_run is false. Those under a legal '
'hold stay, and are counted apart.';
