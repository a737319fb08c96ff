create or replace function chain._unpark(
    p_id bigint,
    p_type text,
    p_data jsonb
)
returns chain.parked
language plpgsql
as $$
declare
    v_row chain.parked;
begin
    delete from chain.parked where id = p_id returning * into v_row;
    if not found then
        raise exception 'there is no parked event %', p_id
            using errcode = 'LC016', hint = 'The view chain.parked_events lists them.';
    end if;
    perform chain._stage_system_event(p_type, 'event/' || v_row.event_id, p_data || jsonb_build_object(
        'family', v_row.family,
        'tenant', v_row.tenant,
        'cause', v_row.cause,
        'payload_sha256', chain._digest(v_row.payload::text)
    ));
    return v_row;
end;
$$;

comment on function chain._unpark(bigint, text, jsonb) is
'Takes a row out of the parked events, and logs who did so.';
