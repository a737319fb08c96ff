-- This reads chain.incidents, because a breached chain may be unable to record its own breach. Incidents are few and
-- commit in any order, so the cursor lists the ids that were already sent.
create or replace function quarantine._breach_page(p_cursor text)
returns jsonb
language plpgsql
stable
as $$
declare
    v_cursor text := case p_cursor when 'start' then 'told' else p_cursor end;
    v_incident record;
    v_items jsonb[] := array[]::jsonb[];
begin
    if v_cursor !~ '^told(\.[0-9]+)*$' then
        raise exception 'that is not a cursor of an operators'' endpoint'
            using errcode = 'LZ050', hint = 'Pass a cursor unchanged, or start, or now.';
    end if;
    for v_incident in
        select incident_id, instance_id, instances.family, kind, "loop", epoch, shard, chain._utc(detected_at) as at
        from chain.incidents join chain.instances using (instance_id)
        where incident_id::text <> all(string_to_array(v_cursor, '.'))
        order by incident_id
    loop
        v_cursor := v_cursor || '.' || v_incident.incident_id;
        v_items := v_items || jsonb_build_object(
            -- A restore reuses incident ids, and a receiver must not take the new incident for a repeat.
            'id', left(encode(sha256(convert_to(v_incident.incident_id || v_incident.at, 'UTF8')), 'hex'), 32)::uuid,
            'type', 'chain.breached',
            'timestamp', v_incident.at,
            'data', jsonb_strip_nulls(to_jsonb(v_incident) - 'at'),
            'cursor', v_cursor
        );
    end loop;
    return jsonb_build_object('items', v_items, 'next', v_cursor, 'more', false);
end;
$$;

comment on function quarantine._breach_page(text) is
'The incidents after a cursor, as a page of chain.breached events without their evidence.';
