create or replace function quarantine.console_names(
    p_actors text[],
    p_caller jsonb
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
begin
    return (
        select coalesce(json_object_agg(actor, name), '{}') from quarantine.people
        where tenant = v_caller.tenant and actor = any(p_actors) and name is not null
    );
end;
$$;

comment on function quarantine.console_names is
'The names of those of the actors who have used this tenant''s console, by actor.';
