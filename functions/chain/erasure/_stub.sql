create or replace function chain._stub(p_event chain.events, p_new_id uuid)
returns chain.events
language plpgsql
stable
as $$
begin
    -- A formula version of 0 marks a stub. The id and the time go too, or a guess at the rest could be checked.
    p_event.formula_version := 0;
    p_event.event_id := p_new_id;
    p_event.received_at := 'epoch';
    p_event.occurred_at := 'epoch';
    p_event.chained_at := 'epoch';
    p_event.submitter := '';
    p_event.event_type := null;
    p_event.actor := null;
    p_event.resource := null;
    p_event.payload := '{}';
    return p_event;
end;
$$;

comment on function chain._stub is
'What an erasure leaves of an event: its position, its tenant and its two hashes.';
