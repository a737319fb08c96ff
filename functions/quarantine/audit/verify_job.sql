create or replace function quarantine.verify_job(
    p_job_id uuid,
    p_caller jsonb
)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'audit');
begin
    return chain._job_json(p_job_id, v_caller.submitter);
end;
$$;

comment on function quarantine.verify_job(uuid, jsonb) is
'The state of a manual verification that this key asked for.';
