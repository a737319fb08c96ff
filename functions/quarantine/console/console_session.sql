create or replace function quarantine.console_session(p_caller jsonb)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
begin
    perform quarantine._remember_name(v_caller, p_caller -> 'console');
    return json_build_object(
        'actor', v_caller.actor,
        'name', coalesce(quarantine._name_of(v_caller.tenant, v_caller.actor), v_caller.actor),
        'tenant', v_caller.tenant,
        'folders', v_caller.folders,
        'scopes', array_remove(
            quarantine._rights(v_caller.roles), case when v_caller.folders = '{}' then 'upload' end
        ),
        'breached', array(select distinct family from chain.incident_list where resolved_at is null order by family)
    );
end;
$$;

comment on function quarantine.console_session is
'What every page of the console shows: who is signed in, what they may do, and which families are breached.';
