create or replace function quarantine.attest_event(
    p_family text,
    p_event_id uuid,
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
    return chain._attest(p_family, v_caller.tenant, p_event_id);
end;
$$;

comment on function quarantine.attest_event(text, uuid, jsonb) is
'Attests an event of the key''s tenant.';
