create or replace function chain.retry_parked(
    p_id bigint,
    p_new_event_id boolean default false
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_event_id uuid := case when p_new_event_id then chain._new_id() end;
    v_row chain.parked := chain._unpark(p_id, 'chain.parked_retried', jsonb_build_object('new_event_id', v_event_id));
begin
    v_event_id := coalesce(v_event_id, v_row.event_id);
    insert into chain.staged (family, tenant, submitter, event_id, route, received_at, payload, payload_bytes)
    values (
        v_row.family, v_row.tenant, v_row.submitter, v_event_id, chain._route(v_event_id), v_row.received_at,
        v_row.payload, v_row.payload_bytes
    );
    return v_event_id;
end;
$$;

comment on function chain.retry_parked(bigint, boolean) is
'Stages a parked event again, under a new id if its own is taken. Returns the id that it now has.';
