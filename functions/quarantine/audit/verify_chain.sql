create or replace function quarantine.verify_chain(
    p_family text,
    p_loop text,
    p_caller jsonb
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'audit');
begin
    return chain._request_job(p_family, p_loop, v_caller.submitter);
end;
$$;

comment on function quarantine.verify_chain(text, text, jsonb) is
'Queues a manual verification that only this key can follow.';
