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
    if p_right is not null and p_right <> all(quarantine._rights(p_caller.roles)) then
        raise exception 'this needs the role %', coalesce((
            select string_agg(role, ' or ') from unnest('{caseworker, supervisor, auditor}'::text[]) as role
            where p_right = any(quarantine._rights(array[role]))
        ), 'of an application') using errcode = 'LZ005', hint = 'Ask someone who has that role.';
    end if;
end;
$$;

comment on function quarantine._require_right is
'Refuses a call that names no verified person, or one whose roles do not give the right. A null right asks for none.';
