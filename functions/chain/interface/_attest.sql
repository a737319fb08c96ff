create or replace function chain._attest(
    p_family text,
    p_tenant text,
    p_event_id uuid
)
returns jsonb
language plpgsql
stable
as $$
declare
    v_event chain.events;
    v_status record;
    v_shard record;
    v_cause text;
begin
    perform chain._local_family(p_family);
    select * into v_event from chain._find_event(p_family, p_tenant, p_event_id);
    select status, passing, anchor into v_status from chain.status where family = p_family;
    select verified_through, anchored_through into v_shard from chain.shard_status
    where (instance_id, epoch, shard) = (v_event.instance_id, v_event.epoch, v_event.shard);

    v_cause := case
        when not v_status.passing then v_status.status
        when v_event.seq is null then case
            when exists (select from chain._find_staged(p_family, p_tenant, p_event_id)) then 'staged'
            when exists (
                select from chain.parked where (family, tenant, event_id) = (p_family, p_tenant, p_event_id)
            ) then 'parked'
            else 'not_found'
        end
        when v_event.instance_id <> (chain._instance(p_family)).instance_id then 'sealed'
        -- The row may have been changed since the last scrub.
        when v_event.event_hash is distinct from chain._event_hash(
            v_event.instance_id, v_event.family, v_event.epoch, v_event.shard, v_event.seq, v_event.source,
            v_event.tenant, v_event.submitter, v_event.event_id, v_event.received_at, v_event.previous_hash,
            chain._canonical(v_event.payload)
        ) then 'altered'
        when (v_event.seq <= v_shard.verified_through) is not true then 'unverified'
        when (v_event.seq <= v_shard.anchored_through) is not true then 'unanchored'
    end;

    if v_cause = 'not_found' then
        raise exception 'there is no such event in the family %', p_family
            using errcode = 'LC008', hint = 'Check the family and the event id.';
    elsif v_cause in ('staged', 'parked', 'unverified', 'unanchored') then
        raise exception 'the event is still %', v_cause using
            errcode = 'LC009', detail = jsonb_build_object('cause', v_cause),
            hint = 'An event is chained, verified and anchored within about a minute, unless it is parked.';
    elsif v_cause is not null then
        raise exception 'nothing is attested while the chain is %', v_cause using
            errcode = 'LC010', detail = jsonb_build_object('cause', v_cause), hint = 'See `lazaretto chain status`.';
    end if;

    return jsonb_build_object(
        'event_id', v_event.event_id,
        'position', chain._position(v_event.instance_id, v_event.family, v_event.epoch, v_event.shard, v_event.seq),
        'event_hash', encode(v_event.event_hash, 'hex'),
        'received_at', chain._utc(v_event.received_at),
        'anchor', v_status.anchor || jsonb_build_object('jws', (
            select jws from chain.anchors
            where instance_id = v_event.instance_id and seq = (v_status.anchor ->> 'seq')::bigint
        ))
    );
end;
$$;

comment on function chain._attest(text, text, uuid) is
'Proves that a tenant''s event is verified and under the trusted anchor, or refuses with the cause.';
