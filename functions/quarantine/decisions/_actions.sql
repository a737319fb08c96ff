create or replace function quarantine._actions(p_file quarantine.files, p_caller quarantine.caller) returns text[]
language sql
stable
as $$
    select array(
        select action
        from unnest('{download, accept, reject, mark_reviewed, rescan, unlock, override, refuse}'::text[]) as action
        where quarantine._may(p_caller.roles, action) and case action
            -- A file that passed with scanning off is viewable already, so no override is offered.
            when 'override' then not p_file.viewable and quarantine._override_obstacle(p_file, p_caller) is null
            when 'unlock' then quarantine._state_allows(p_file, action) and quarantine._may_unlock(p_file, p_caller)
            else quarantine._state_allows(p_file, action)
        end
    );
$$;

comment on function quarantine._actions is 'What the console offers this person to do with this file.';
