create or replace function quarantine._require_folder(
    p_caller quarantine.caller,
    p_folder text
)
returns void
language plpgsql
immutable
as $$
begin
    if p_caller.folders is not null and p_folder is null then
        raise exception 'the actor may put a file only in a folder'
            using errcode = 'LZ006', hint = 'Name a folder from the actor token''s folders claim.';
    end if;
end;
$$;

comment on function quarantine._require_folder is
'Refuses a file without a folder from a person who is confined to folders.';
