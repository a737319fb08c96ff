create or replace function chain._stage_batch(
    p_family chain.families,
    p_tenant text,
    p_submitter text,
    p_events jsonb[]
)
returns uuid[]
language plpgsql
as $$
declare
    v_rows chain.staged[] := chain._validate_batch(p_family, p_tenant, p_submitter, p_events);
begin
    insert into chain.staged (family, tenant, submitter, event_id, route, received_at, payload, payload_bytes)
    select family, tenant, submitter, event_id, route, received_at, payload, payload_bytes from unnest(v_rows);
    return chain._event_ids(v_rows);
end;
$$;

comment on function chain._stage_batch(chain.families, text, text, jsonb[]) is
'Validates and stages a batch inside the caller''s transaction. Returns the event ids, in order.';
