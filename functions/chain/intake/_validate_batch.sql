create or replace function chain._validate_batch(
    p_family chain.families,
    p_tenant text,
    p_submitter text,
    p_events jsonb[]
)
returns chain.staged[]
language plpgsql
as $$
declare
    v_rules record;
    v_event jsonb;
    v_index int := 0;
    v_bytes int;
    v_given_id text;
    v_event_id uuid;
    v_any_id boolean;
    v_rows chain.staged[] := array[]::chain.staged[];
begin
    select max_batch_events, max_event_bytes, max_event_depth, array(select jsonb_object_keys(p_family.fields)) as names
    into v_rules from chain.policy;
    -- The policy's limits are for callers. A change must never fail for the size of the event that records it.
    if p_family.internal then
        v_rules.max_event_bytes := 1048576;
        v_rules.max_event_depth := 64;
    elsif cardinality(p_events) > v_rules.max_batch_events then
        raise exception 'a batch holds at most % events', v_rules.max_batch_events
            using errcode = 'LC004', hint = 'Send them in several batches.';
    end if;

    foreach v_event in array p_events loop
        v_index := v_index + 1;
        v_bytes := chain._check_bounds(v_event, v_index, v_rules.max_event_bytes, v_rules.max_event_depth);
        v_given_id := v_event ->> 'event_id';
        if v_event ? 'event_id' then
            v_event := v_event - 'event_id';
        end if;
        v_event := chain._check_fields(v_event, v_index, p_family, v_rules.names);

        if v_given_id is null then
            v_event_id := chain._new_id();
        elsif v_given_id ~* '^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$' then
            v_event_id := v_given_id::uuid;
            v_any_id := true;
        else
            perform chain._refuse_event('LC003', v_index, '/event_id', 'must be a UUID', 'Or leave it out.');
        end if;
        v_rows[v_index] := row(
            v_index, p_family.family, p_tenant, p_submitter, v_event_id, chain._route(v_event_id), clock_timestamp(),
            v_event, v_bytes
        )::chain.staged;
    end loop;

    if v_any_id then
        perform chain._refuse_known_conflict(v_rows);
    end if;
    return v_rows;
end;
$$;

comment on function chain._validate_batch(chain.families, text, text, jsonb[]) is
'Validates a batch, all or nothing, and returns it as rows that are ready to be staged or chained.';
