create or replace function quarantine._find_file(
    p_file_id uuid,
    p_caller quarantine.caller
)
returns quarantine.files
language plpgsql
stable
as $$
declare
    v_file quarantine.files;
begin
    select * into v_file from quarantine.files where id = p_file_id;
    if not quarantine._is_visible(v_file, p_caller) then
        raise exception 'there is no file %', p_file_id
            using errcode = 'LZ020', hint = 'Check the id, and the tenant that the key belongs to.';
    end if;
    return v_file;
end;
$$;

comment on function quarantine._find_file is
'The file. One that the caller may not see is refused just like one that does not exist.';
