-- The list has two sections, each with its own index: blocked files (`held`), then the others (`rest`). The cursor says
-- in which one the last page ended.
create or replace function quarantine.console_files(
    p_search text,
    p_folder text,
    p_show text,
    p_cursor text,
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
    c_limit constant int := 50;
    c_uuid constant text := '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_search text := nullif(lower(btrim(p_search)), '');
    v_ids uuid[] := regexp_match(v_search, '^' || c_uuid || '$')::uuid[];
    v_sha256 bytea := decode(substring(v_search from '^[0-9a-f]{64}$'), 'hex');
    v_before uuid := substring(p_cursor from '^(?:held|rest)_(' || c_uuid || ')$')::uuid;
    v_sections text[] := case
        when p_show in ('held', 'skipped', 'error') then '{held}'
        when p_show in ('pending', 'unfinished', 'clean', 'released', 'accepted') then '{rest}'
        when p_show in ('infected', 'flagged', 'rejected') or p_show is null then '{held, rest}'
    end::text[];
    v_section text;
    v_page quarantine.files[] := array[]::quarantine.files[];
begin
    if v_sections is null or (p_cursor is not null and v_before is null) then
        raise exception 'the list has no such filter or page' using errcode = 'LZ030', hint = 'Start from the top.';
    end if;

    -- With no other filter, a search for a rare name would read every row.
    if v_search is not null and coalesce(p_show, 'clean') = 'clean'
        and num_nonnulls(v_ids, v_sha256, p_folder, v_caller.folders) = 0
    then
        v_ids := quarantine._search_by_name(v_caller.tenant, v_search);
    end if;

    foreach v_section in array v_sections loop
        continue when v_section = 'held' and p_cursor like 'rest%';
        v_page := v_page || array(
            select files from quarantine.files
            where tenant = v_caller.tenant
                and deleted_at is null
                and quarantine._is_blocked(files) = (v_section = 'held')
                and (v_caller.folders is null or folder = any(v_caller.folders))
                and (p_folder is null or folder = p_folder)
                and case
                    when v_ids is not null then id = any(v_ids)
                    when v_sha256 is not null then sha256 = v_sha256
                    else v_search is null or quarantine._name_contains(name, v_search)
                end
                and case
                    when p_show is null or p_show = 'held' then true
                    when p_show = 'flagged' then acceptance_revoked_at is not null
                    when p_show = 'released' then overridden_at is not null
                    when p_show in ('accepted', 'rejected') then review_status = p_show
                    when p_show = 'unfinished' then upload_state in ('receiving', 'failed')
                    when p_show = 'infected' and v_section = 'rest' then upload_state = 'failed' and ever_infected
                    else scan_status = p_show and upload_state not in ('receiving', 'failed')
                end
                and (starts_with(p_cursor, v_section) is not true or id < v_before)
            order by id desc
            limit c_limit + 1 - cardinality(v_page)
        );
    end loop;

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
'A page of files, the blocked ones first and then the newest. The search is an id, a SHA-256, or a part of a name.';
