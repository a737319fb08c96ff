create or replace function quarantine._require_person(
    p_caller quarantine.caller,
    p_roles text[] default null
)
returns void
language plpgsql
immutable
as $$
begin
    if not p_caller.is_person then
        raise exception 'this needs a verified person'
            using errcode = 'LZ004', hint = 'Send an actor token in the Lazaretto-Actor header.';
    elsif not p_caller.roles && p_roles then
        raise exception 'this needs the role %', array_to_string(p_roles, ' or ')
            using errcode = 'LZ005', hint = 'Ask someone who has that role.';
    end if;
end;
$$;

comment on function quarantine._require_person is
'Refuses a call that names no verified person, or one who has none of the roles.';
