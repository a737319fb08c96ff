create or replace function quarantine._require_right(
    p_caller quarantine.caller,
    p_right text
)
returns void
language plpgsql
stable
as $$
begin
    perform quarantine._require_person(p_caller);
    if p_right is not null and quarantine._may(p_caller.roles, p_right) is not true then
        raise exception 'this needs the role %', coalesce((
            select string_agg(role, ' or ') from unnest('{caseworker, supervisor, auditor}'::text[]) as role
            where quarantine._may(array[role], p_right)
        ), 'of an application') using errcode = 'LZ005', hint = 'Ask someone who has that role.';
    end if;
end;
$$;

comment on function quarantine._require_right is
'Refuses a call that names no verified person, or one whose roles do not allow the right or action. Null asks for '
'none.';
