create or replace function quarantine.event_receipt(p_family text, p_event_id uuid, p_caller jsonb)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'audit');
begin
    perform quarantine._require_whole_events(p_family, v_caller);
    return chain._receipt(p_family, v_caller.tenant, array[p_event_id]);
end;
$$;

comment on function quarantine.event_receipt is
'A receipt for one event of the key''s tenant.';
