create or replace function chain.verify_job(p_job_id uuid)
returns jsonb
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select chain._job_json(p_job_id, 'login:' || session_user);
$$;

comment on function chain.verify_job(uuid) is
'The state of a manual verification that this login asked for.';
