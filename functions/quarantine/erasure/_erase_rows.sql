create or replace function quarantine._erase_rows(p_caller quarantine.caller, p_person text, p_file_ids uuid[])
returns void
language plpgsql
as $$
declare
    c_erased constant text := quarantine._erased_person();
    v_file quarantine.files;
begin
    for v_file in
        update quarantine.files set
            uploaded_by = c_erased,
            submitter = case when submitter ^@ 'console:' then c_erased else submitter end,
            idempotency_sha256 = null,
            reviewed_by = case when reviewed_by = p_person then c_erased else reviewed_by end,
            -- Not the same word as the uploader's, because nobody overrides their own upload.
            overridden_by = case when overridden_by = p_person then c_erased || '-supervisor' else overridden_by end,
            refused_by = case when refused_by = p_person then c_erased else refused_by end,
            deleted_by = case when deleted_by = p_person then c_erased else deleted_by end
        where id = any(p_file_ids)
        returning *
    loop
        if v_file.deleted_at is null then
            perform quarantine._delete(v_file, p_caller, 'erasure');
        else
            -- Its history goes, so this is what says that the row is rightly without one.
            perform quarantine._stage_file_event(v_file, p_caller, 'file.deleted', '{"cause": "erasure"}');
        end if;
    end loop;

    delete from quarantine.downloads using quarantine.files
    where files.id = file_id and tenant = p_caller.tenant and (actor = p_person or file_id = any(p_file_ids));
    delete from quarantine.links using quarantine.files
    where files.id = file_id and tenant = p_caller.tenant and (actor = p_person or file_id = any(p_file_ids));
    delete from quarantine.people where tenant = p_caller.tenant and actor = p_person;
    delete from quarantine.sessions where tenant = p_caller.tenant and claims ->> 'sub' = p_person;
    delete from quarantine.tickets where tenant = p_caller.tenant and actor = p_person;
end;
$$;

comment on function quarantine._erase_rows is
'Deletes locked files, and clears a person from their rows, from the lists of downloaders, from links and tickets, '
'and from the console''s names and sessions.';
