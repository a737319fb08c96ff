-- The list has two sections, each with its own index: blocked files (`held`), then the others (`rest`). The cursor says
-- in which one the last page ended.
create or replace function quarantine._list_files(
    p_search text,
    p_folder text,
    p_show text,
    p_cursor text,
    p_uploader text,
    p_metadata text,
    p_limit int,
    p_caller quarantine.caller
)
returns quarantine.files[]
language plpgsql
stable
set plan_cache_mode = force_custom_plan -- The filters that were given must choose the index.
as $$
declare
    c_uuid constant text := '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
    v_search text := nullif(lower(btrim(p_search)), '');
    v_ids uuid[] := regexp_match(v_search, '^' || c_uuid || '$')::uuid[];
    v_sha256 bytea := decode(substring(v_search from '^[0-9a-f]{64}$'), 'hex');
    v_last uuid := substring(p_cursor from '^(?:held|rest)_(' || c_uuid || ')$')::uuid;
    v_uploaders text[] := p_uploader || array(
        select actor from quarantine.people where tenant = p_caller.tenant and lower(name) = lower(btrim(p_uploader))
    );
    v_pair text[] := regexp_match(p_metadata, '^\s*([^=]*[^=\s])\s*=\s*(.*\S)\s*$');
    v_digest uuid;
    v_is_queue boolean := coalesce(p_show in ('to_review', 'to_decide'), false);
    v_sections text[] := case
        when p_show in ('held', 'skipped', 'error', 'refused', 'to_decide') then '{held}'
        when p_show in ('pending', 'unfinished', 'clean', 'released', 'accepted', 'to_review') then '{rest}'
        when p_show in ('infected', 'flagged', 'rejected') or p_show is null then '{held, rest}'
    end::text[];
    v_section text;
    v_page quarantine.files[] := array[]::quarantine.files[];
begin
    if v_sections is null or (p_cursor is not null and v_last is null) then
        raise exception 'the list has no such filter or page' using errcode = 'LZ030', hint = 'Start from the top.';
    elsif v_pair is not null then
        v_digest := quarantine._metadata_digests(p_caller.tenant, jsonb_build_object(v_pair[1], v_pair[2]));
    elsif p_metadata is not null then
        raise exception 'metadata is searched by a key and its value'
            using errcode = 'LZ030', hint = 'Write it like case=1042.';
    end if;

    -- With no other filter, a search for a rare name would read every row.
    if v_search is not null and coalesce(p_show, 'clean') in ('clean', 'to_review')
        and num_nonnulls(v_ids, v_sha256, v_digest, p_folder, p_caller.folders) = 0
    then
        v_ids := quarantine._search_by_name(p_caller.tenant, v_search);
    end if;

    foreach v_section in array v_sections loop
        continue when v_section = 'held' and p_cursor like 'rest%';
        v_page := v_page || array(
            select files from quarantine.files
            -- The planner drops this join if no metadata is given, and otherwise may start from it.
            left join quarantine.metadata_index on digest = v_digest and file_id = id
            where tenant = p_caller.tenant
                and (v_digest is null or file_id is not null)
                and deleted_at is null
                and quarantine._is_blocked(files) = (v_section = 'held')
                and (p_caller.folders is null or folder = any(p_caller.folders))
                and (p_folder is null or folder = p_folder)
                and case
                    when p_uploader is null then true
                    -- Only with plain equality does the index give the order.
                    when cardinality(v_uploaders) = 1 then uploaded_by = p_uploader
                    else uploaded_by = any(v_uploaders)
                end
                and case
                    when v_ids is not null then id = any(v_ids)
                    when v_sha256 is not null then sha256 = v_sha256
                    else v_search is null or quarantine._name_contains(name, v_search)
                end
                and case
                    when p_show is null or p_show = 'held' then true
                    when v_is_queue then quarantine._is_in_queue(files, p_show)
                    when p_show = 'refused' then refused_at is not null
                    when p_show = 'flagged' then acceptance_revoked_at is not null
                    when p_show = 'released' then overridden_at is not null
                    when p_show in ('accepted', 'rejected') then review_status = p_show
                    when p_show = 'unfinished' then upload_state in ('receiving', 'failed')
                    when p_show = 'infected' and v_section = 'rest' then upload_state = 'failed' and ever_infected
                    else scan_status = p_show and upload_state not in ('receiving', 'failed')
                end
                and (starts_with(p_cursor, v_section) is not true
                    or case when v_is_queue then id > v_last else id < v_last end)
            order by case when v_is_queue then id end, id desc
            limit p_limit - cardinality(v_page)
        );
    end loop;
    return v_page;
end;
$$;

comment on function quarantine._list_files is
'Files that match. A queue has the oldest first, and any other list the blocked ones and then the newest. The search '
'is an id, a SHA-256 or a part of a name, the uploader an actor or their name, and the metadata KEY=VALUE.';
