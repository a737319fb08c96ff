create or replace function quarantine.erase(
    p_tenant text,
    p_subject jsonb,
    p_reason text,
    p_for_real boolean default false
)
returns jsonb
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._operator_in(p_tenant);
    v_person text := nullif(p_subject ->> 'person', '');
    v_file_ids uuid[] := array(select jsonb_array_elements_text(p_subject -> 'files')::uuid);
    v_event_ids uuid[] := array(select jsonb_array_elements_text(p_subject -> 'events')::uuid);
    v_families text[] := array(select jsonb_array_elements_text(p_subject -> 'families'));
    v_files quarantine.erasure_item[];
    v_events quarantine.erasure_item[];
    v_plan jsonb;
    v_unknown text;
begin
    perform chain._require_proofs();
    if v_person ~ '^(lazaretto|key):' then
        raise exception '% is a program, and not a person', v_person
            using errcode = 'LZ030', hint = 'Name its files or its events.';
    elsif v_families <> '{}' and 'files' <> all(v_families) and v_file_ids <> '{}' then
        raise exception 'a file goes only with its events' using errcode = 'LZ030', hint = 'Add the family files.';
    end if;
    perform quarantine._require_family(v_caller, family) from unnest(v_families) as family;

    if p_for_real then
        perform quarantine._lock_out_new_holds();
        perform from quarantine.files where tenant = p_tenant and (uploaded_by = v_person or id = any(v_file_ids))
        order by id for update;
    end if;
    v_files := array(
        select item from quarantine._files_to_erase(p_tenant, v_person, v_file_ids) as item
        where v_families = '{}' or 'files' = any(v_families)
    );
    v_events := array(select quarantine._events_to_erase(p_tenant, v_person, v_event_ids, v_files, v_families));
    v_plan := quarantine._erasure_plan(v_files, v_events);

    v_unknown := (select unnest(v_file_ids || v_event_ids) except select id from unnest(v_files || v_events) limit 1);
    if v_unknown is not null then
        raise exception 'the tenant has no file or whole event %', v_unknown
            using errcode = 'LZ030', hint = 'Check the id. It may have been erased or purged already.';
    elsif not p_for_real then
        return v_plan;
    elsif v_plan -> 'refused_by' <> '[]' then
        raise exception 'the erasure is forbidden by %', array_to_string(
            array(select jsonb_array_elements_text(v_plan -> 'refused_by')), ', and by '
        ) using errcode = 'LZ027',
            hint = 'Nothing was erased. Release any hold, or leave out a family with --family.';
    end if;

    if v_families = '{}' or 'files' = any(v_families) then
        perform quarantine._erase_rows(
            v_caller, v_person, array(select id from unnest(v_files) where stays_because is null)
        );
    end if;
    if not exists (select from unnest(v_files || v_events) where stays_because is null) then
        return v_plan;
    end if;
    return v_plan || jsonb_build_object('erasure_id', (
        select chain._request_erasure(
            p_tenant, coalesce(replace(p_reason, v_person, '[erased]'), p_reason),
            coalesce(array_agg(family), '{}'), coalesce(array_agg(id), '{}')
        )
        from unnest(v_events) where stays_because is null
    ));
end;
$$;

comment on function quarantine.erase is
'Erases {"person", "files", "events"} from a tenant, in the given "families" or in all, and returns what goes and '
'what stays. Without p_for_real it changes nothing. The events go once their erasure is signed and confirmed.';
