create or replace function quarantine._require_whole_events(p_family text, p_caller quarantine.caller)
returns void
language plpgsql
stable
as $$
begin
    perform quarantine._require_family(p_caller, p_family);
    if p_family = 'files' and p_caller.is_person and not quarantine._sees_signatures(p_caller) then
        raise exception 'a proof has whole events, with the names of signatures' using
            errcode = 'LC002',
            hint = 'Act as a supervisor, admin or auditor, or ask for the receipt of one file.';
    end if;
end;
$$;

comment on function quarantine._require_whole_events is
'Refuses a person from whom a search would hide something. Nothing can be left out of an event that is to be hashed.';
