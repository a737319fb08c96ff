create or replace function quarantine.list(
    p_folder text,
    p_scan_status text,
    p_review_status text,
    p_sha256 text,
    p_cursor uuid,
    p_limit int,
    p_caller jsonb
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_custom_plan -- The filters that were given must choose the index.
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_limit int := quarantine._page_size(p_limit, 50);
    v_sha256 bytea;
    v_page quarantine.files[];
    v_problem text := case
        when p_sha256 !~ '^[0-9a-fA-F]{64}$' then 'sha256 is not 64 hexadecimal digits'
        when p_scan_status not in ('pending', 'clean', 'infected', 'skipped', 'error')
            then 'scan_status must be pending, clean, infected, skipped or error'
        when p_review_status not in ('unreviewed', 'accepted', 'rejected')
            then 'review_status must be unreviewed, accepted or rejected'
    end;
begin
    if v_problem is not null then
        raise exception 'the parameter %', v_problem using errcode = 'LZ030', hint = 'Correct it, or leave it out.';
    end if;
    v_sha256 := decode(p_sha256, 'hex');

    v_page := array(
        select files from quarantine.files
        where tenant = v_caller.tenant
            and deleted_at is null
            and (v_caller.folders is null or folder = any(v_caller.folders))
            and (p_folder is null or folder = p_folder)
            and (p_scan_status is null or (scan_status = p_scan_status and upload_state <> 'failed'))
            and (p_review_status is null or review_status = p_review_status)
            and (v_sha256 is null or sha256 = v_sha256)
            and (p_cursor is null or id < p_cursor)
        order by id desc
        limit v_limit + 1
    );
    return json_build_object(
        'items', array(select quarantine._file_json(file, v_caller) from unnest(v_page[:v_limit]) as file),
        'next', case when cardinality(v_page) > v_limit then (v_page[v_limit]).id end
    );
end;
$$;

comment on function quarantine.list is
'A page of the tenant''s files that are not deleted, newest first. A null filter matches all.';
