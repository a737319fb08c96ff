-- Runs as the login that migrates. Everything after it runs as the owner role.
do $$
declare
    -- From PostgreSQL 16 on, using a role's rights and becoming it are granted apart, and creating it gives neither.
    c_postgres_16 constant boolean := pg_catalog.current_setting('server_version_num')::int >= 160000;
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

    if not pg_catalog.pg_has_role('lazaretto_owner', 'usage')
        or not pg_catalog.pg_has_role('lazaretto_owner', case when c_postgres_16 then 'set' else 'member' end)
    then
        -- By name, because the keyword current_user in a grant crashes the server on older Supabase images.
        execute format('grant lazaretto_owner to %I', current_user)
            || case when c_postgres_16 then ' with inherit true, set true' else '' end;
    end if;
exception when insufficient_privilege then
    raise exception 'the login % may not create or take the roles lazaretto_*', current_user using
        errcode = 'insufficient_privilege',
        hint = 'It needs CREATEROLE. If another login made these roles, that one must grant it lazaretto_owner.';
end;
$$;
