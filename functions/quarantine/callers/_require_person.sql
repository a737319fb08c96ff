create or replace function quarantine._require_person(p_caller quarantine.caller)
returns void
language plpgsql
immutable
as $$
begin
    if not p_caller.is_person then
        raise exception 'this needs a verified person'
            using errcode = 'LZ004', hint = 'Send an actor token in the Lazaretto-Actor header.';
    end if;
end;
$$;

comment on function quarantine._require_person is
'Refuses a call that names no verified person.';
