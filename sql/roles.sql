-- Runs as the login that migrates. Everything after it runs as the owner role.
do $$
declare
    v_role text;
begin
    foreach v_role in array array[
        'lazaretto_owner',
        'lazaretto_api',
        'lazaretto_scanner',
        'lazaretto_webhooks',
        'lazaretto_drainer',
        'lazaretto_verifier',
        'lazaretto_projection',
        'lazaretto_emitter',
        'lazaretto_archiver',
        'lazaretto_incident_admin',
        'lazaretto_operator',
        'lazaretto_auditor',
        'lazaretto_logger'
    ] loop
        if not exists (select from pg_catalog.pg_roles where rolname = v_role) then
            execute format('create role %I nologin', v_role);
        end if;
    end loop;

    -- From PostgreSQL 16 on, creating a role does not give the right to become it.
    if not pg_catalog.pg_has_role('lazaretto_owner', 'usage') then
        grant lazaretto_owner to current_user;
    end if;
end;
$$;
