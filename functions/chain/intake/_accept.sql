create or replace function chain._accept(
    p_family chain.families,
    p_tenant text,
    p_submitter text,
    p_events jsonb[]
)
returns chain.staged[]
language plpgsql
as $$
declare
    v_policy chain.policy;
    v_names text[] := array(select jsonb_object_keys(p_family.fields));
    v_event jsonb;
    v_row chain.staged;
    v_rows chain.staged[] := array[]::chain.staged[];
    v_any_id boolean := false;
begin
    select * into v_policy from chain.policy;
    if cardinality(p_events) > v_policy.max_batch_events then
        raise exception 'a batch holds at most % events', v_policy.max_batch_events
            using errcode = 'LC004', hint = 'Send them in several batches.';
    end if;

    v_row.family := p_family.family;
    v_row.tenant := p_tenant;
    v_row.submitter := p_submitter;
    foreach v_event in array p_events loop
        v_row.id := cardinality(v_rows) + 1;
        if jsonb_typeof(v_event) is distinct from 'object' then
            perform chain._refuse_event('LC003', v_row.id::int, '', 'must be a JSON object', 'Nothing was logged.');
        end if;
        v_row.payload_bytes := chain._check_bounds(v_event, v_row.id::int, v_policy);
        v_row.payload := chain._payload(v_event, v_row.id::int, p_family, v_names);

        if v_event ->> 'event_id' is null then
            v_row.event_id := chain._new_event_id();
        elsif v_event ->> 'event_id' ~* '^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$' then
            v_row.event_id := (v_event ->> 'event_id')::uuid;
            v_any_id := true;
        else
            perform chain._refuse_event('LC003', v_row.id::int, '/event_id', 'must be a UUID', 'Or leave it out.');
        end if;
        v_row.route := chain._route(v_row.event_id);
        v_row.received_at := clock_timestamp();
        v_rows := v_rows || v_row;
    end loop;

    if v_any_id then
        perform chain._refuse_known_conflict(v_rows);
    end if;
    return v_rows;
end;
$$;

comment on function chain._accept(chain.families, text, text, jsonb[]) is
'Validates a batch, all or nothing, and returns it as rows that are ready to be staged or chained.';
