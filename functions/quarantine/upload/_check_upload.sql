create or replace function quarantine._check_upload(
    p_declared jsonb,
    p_size_bytes bigint,
    p_caller quarantine.caller
)
returns bigint
language plpgsql
stable
as $$
declare
    v_name text := p_declared ->> 'name';
    v_folder text := p_declared ->> 'folder';
    v_limit bigint := (quarantine._policy_of(p_caller.tenant)).max_upload_bytes;
    v_folders text[] := p_caller.folders;
    v_fixed_metadata jsonb;
    v_problem text := case
        when v_name ~ '[/\\]' or v_name in ('.', '..') then 'is a path'
        when not quarantine._is_printable(v_name) then 'holds a control character'
        when length(v_name) not between 1 and 255 then 'must have 1 to 255 characters'
    end;
begin
    if p_caller.ticket_id is not null then
        select least(max_bytes, v_limit), array[folder], metadata into v_limit, v_folders, v_fixed_metadata
        from quarantine.tickets
        where id = p_caller.ticket_id;
    end if;

    if p_declared -> 'metadata' <> '{}' then
        perform quarantine._check_metadata(p_declared -> 'metadata');
    end if;

    if v_problem is not null then
        raise exception 'the name %', v_problem
            using errcode = 'LZ010', hint = 'Send the file''s own name, without any folder.';
    elsif not quarantine._is_printable(v_folder) or length(v_folder) not between 1 and 255 then
        raise exception 'the folder must have 1 to 255 characters, none of them a control character'
            using errcode = 'LZ011', hint = 'A folder is a label, such as case-1042.';
    elsif v_folder <> all(v_folders) and p_caller.ticket_id is not null then
        raise exception 'the upload ticket is for another folder'
            using errcode = 'LZ006', hint = 'Leave out the folder, and the ticket''s is used.';
    elsif v_folder <> all(v_folders) and v_folder is not null then
        raise exception 'this folder is not open to the caller'
            using errcode = 'LZ006', hint = 'Name a folder from the actor''s folders claim.';
    elsif not v_fixed_metadata @> (p_declared -> 'metadata') then
        raise exception 'the upload ticket fixes the file''s metadata'
            using errcode = 'LZ017', hint = 'Leave the metadata out, and the ticket''s is used.';
    elsif p_declared ->> 'sha256' !~ '^[0-9a-fA-F]{64}$' then
        raise exception 'the parameter sha256 is not 64 hexadecimal digits'
            using errcode = 'LZ030', hint = 'Send what sha256sum prints, or leave it out.';
    elsif p_declared ->> 'size' !~ '^[0-9]{1,18}$' then
        raise exception 'the parameter size is not a whole number'
            using errcode = 'LZ030', hint = 'Send the number of bytes, or leave it out.';
    elsif length(p_declared ->> 'idempotency_key') not between 1 and 255 then
        raise exception 'an idempotency key must have 1 to 255 characters'
            using errcode = 'LZ030', hint = 'A UUID makes a good one.';
    elsif p_size_bytes = 0 then
        raise exception 'the file is empty'
            using errcode = 'LZ012', hint = 'Check that it was saved, and send it again.';
    elsif greatest(p_size_bytes, (p_declared ->> 'size')::bigint) > v_limit then
        raise exception 'the file is larger than the limit of % bytes', v_limit
            using errcode = 'LZ013', hint = case
                when p_caller.ticket_id is not null or p_caller.is_person then 'Send a smaller file.'
                else 'Send a smaller file, or ask an operator to raise max_upload_bytes.'
            end;
    end if;
    return v_limit;
end;
$$;

comment on function quarantine._check_upload is
'Refuses an upload for its labels or its size, which is null while unknown. Returns the upload limit.';
