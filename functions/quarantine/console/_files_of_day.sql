create or replace function quarantine._files_of_day(
    p_caller quarantine.caller,
    p_day date
)
returns bigint
language plpgsql
stable
set timezone = 'UTC'
as $$
declare
    v_files bigint;
begin
    select files into v_files from quarantine.past_days
    where tenant = p_caller.tenant and day = p_day and p_caller.folders is null;
    if not found then
        select count(*) into v_files from quarantine.files
        where tenant = p_caller.tenant and (p_caller.folders is null or folder = any(p_caller.folders))
            and id >= quarantine._first_id_at(p_day) and id < quarantine._first_id_at(p_day + 1);
    end if;
    return v_files;
end;
$$;

comment on function quarantine._files_of_day is
'How many of the caller''s files came on a day, in any state.';
