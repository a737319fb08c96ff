create or replace function quarantine._require_downloadable(
    p_file quarantine.files,
    p_caller quarantine.caller
)
returns void
language plpgsql
stable
as $$
begin
    if (select require_actor from quarantine.tenants where name = p_file.tenant) then
        perform quarantine._require_person(p_caller);
    end if;
    perform quarantine._require_viewable(p_file);
end;
$$;

comment on function quarantine._require_downloadable is
'Refuses a file that is not viewable, and a caller who is no person where the tenant requires one.';
