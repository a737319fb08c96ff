create or replace function quarantine.delete_old_files(p_limit int default 200)
returns int
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set jit = off -- With many tenants, compiling would take far longer than running.
as $$
declare
    v_file quarantine.files;
    v_count int := 0;
begin
    if (select keep_files from quarantine.policy) is null
        and not exists (select from quarantine.tenant_policies where settings ->> 'keep_files' is not null)
    then
        return 0;
    end if;
    perform quarantine._lock_out_new_holds();
    -- A restored database may have lost a hold, and a deleted name cannot be brought back.
    perform quarantine._detect_recovery();
    if not (select removing from quarantine.current_policy) then
        return 0;
    end if;

    for v_file in
        select * from quarantine.files
        where id = any(array(
            -- One file of each tenant in turn, so that no tenant's backlog keeps another's files past their time.
            select id from quarantine.tenants, quarantine._policy_of(name) as policy, lateral (
                select id, row_number() over () as place
                from (select id from quarantine._files_past(name, keep_files) as id limit p_limit) as oldest
            ) as past
            where keep_files is not null
            order by place
            limit p_limit
        ))
        order by id
        for no key update skip locked
    loop
        -- It may just have been moved into a folder that is under a hold.
        continue when exists (select from quarantine.files_on_hold where file_id = v_file.id);
        perform quarantine._delete(v_file, quarantine._service('scanner'), 'keep_files');
        v_count := v_count + 1;
    end loop;
    return v_count;
end;
$$;

comment on function quarantine.delete_old_files is
'Deletes a batch of the files that are older than their tenant''s keep_files, and returns how many.';
