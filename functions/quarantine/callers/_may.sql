create or replace function quarantine._may(p_roles text[], p_action text) returns boolean
language sql
immutable
as $$
    select case
        when p_action = 'download' then 'read'
        when p_action in ('accept', 'reject', 'mark_reviewed', 'unlock') then 'decide'
        when p_action = 'refuse' then 'override'
        else p_action
    end = any(quarantine._rights(p_roles));
$$;

comment on function quarantine._may is 'Whether the roles give a right, or the right that an action on a file needs.';
