create or replace function chain._request_erasure(
    p_tenant text,
    p_reason text,
    p_families text[],
    p_event_ids uuid[]
)
returns uuid
language plpgsql
as $$
declare
    v_erasure_id uuid;
begin
    perform chain._require_proofs();
    insert into chain.erasures (tenant, reason) values (p_tenant, chain._justification('reason', p_reason))
    returning erasure_id into v_erasure_id;

    -- A parked event is in no chain, so it needs no stub.
    delete from chain.parked
    where tenant = p_tenant and (family, event_id) in (select * from unnest(p_families, p_event_ids));
    insert into chain.erasure_queue (family, tenant, event_id, erasure_id)
    select family, p_tenant, event_id, v_erasure_id from unnest(p_families, p_event_ids) as named (family, event_id)
    on conflict do nothing;

    perform chain._stage_system_event('chain.erasure_requested', 'erasure/' || v_erasure_id, jsonb_build_object(
        'tenant', p_tenant, 'events', cardinality(p_event_ids)
    ));
    return v_erasure_id;
end;
$$;

comment on function chain._request_erasure is
'Queues a tenant''s events, staged or chained, to be erased. The archiver, the emitter and the verifier do the rest.';
