create or replace function quarantine._files_to_erase(p_tenant text, p_person text, p_named uuid[])
returns setof quarantine.erasure_item
language sql
stable
as $$
    select null, id, name, stays.because, case when stays.because is null then (
        select format('the legal hold %s on the file %s', hold_id, id) from quarantine.files_on_hold
        where file_id = files.id limit 1
    ) end
    from quarantine.files
    cross join lateral (
        select case
            when id = any(p_named) then null
            when submitter ^@ 'ticket:' then 'uploaded under a ticket'
            -- Where roles were not recorded, anyone who has used the console or made a decision counts as staff.
            when coalesce(uploaded_as_staff, submitter ^@ 'console:' or exists (
                select from quarantine.files as decided
                where decided.tenant = p_tenant
                    and p_person in (decided.reviewed_by, decided.overridden_by, decided.refused_by)
            )) then 'uploaded as staff'
        end
    ) as stays (because)
    where tenant = p_tenant and (uploaded_by = p_person or id = any(p_named))
    order by id;
$$;

comment on function quarantine._files_to_erase is
'A person''s uploads and the named files. An upload that may be someone else''s paper goes only when it is named.';
