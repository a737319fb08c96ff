-- Any anchor may travel in another tenant's receipt, so a manifest has only this text's digest. The reason is left out,
-- because a guess at it could be checked.
create or replace function chain._erasure_record(p_erasure chain.erasures, p_events chain.events[])
returns text
language sql
stable
as $$
    select chain._canonical(jsonb_build_object(
        'domain', 'lazaretto.erasure',
        'version', 1,
        'erasure_id', p_erasure.erasure_id,
        'tenant', p_erasure.tenant,
        'requested_by', p_erasure.requested_by,
        'requested_at', chain._utc(p_erasure.requested_at),
        'stubs', jsonb_agg(jsonb_build_object(
            'epoch', epoch, 'shard', shard, 'seq', seq,
            'previous_hash', encode(previous_hash, 'hex'), 'event_hash', encode(event_hash, 'hex')
        ) order by epoch, shard, seq)
    ))
    from unnest(p_events);
$$;

comment on function chain._erasure_record is
'The text that an anchor of the kind erasure commits to.';
