create or replace function chain.rotate_key(
    p_old_key_id text,
    p_new_jwk jsonb,
    p_stored jsonb default '{}'
)
returns text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '5s'
as $$
declare
    v_new_key_id text := chain._thumbprint(p_new_jwk);
    v_transition text;
begin
    perform chain._require_read_committed();
    -- Otherwise the emitter could append an anchor under the old key after we have read last_anchors.
    lock table chain.instances in share row exclusive mode;

    update chain.signing_keys set valid_until = clock_timestamp(), transition = chain._canonical(jsonb_build_object(
        'domain', 'lazaretto.key_transition',
        'version', 1,
        'from', p_old_key_id,
        'to', v_new_key_id,
        'issued_at', chain._utc(clock_timestamp()),
        'last_anchors', p_stored || (
            select coalesce(
                jsonb_object_agg(instance_id, greatest(anchor_seq, (p_stored ->> instance_id::text)::bigint)), '{}'
            )
            from chain.instances join chain.families using (family) where application is null
        )
    ))
    where key_id = p_old_key_id and valid_until is null
        and not exists (select from chain.signing_keys where key_id = v_new_key_id);
    if found then
        insert into chain.signing_keys (key_id, jwk) values (v_new_key_id, p_new_jwk);
        perform chain._stage_system_event('chain.key_rotated', 'signing-key/' || v_new_key_id, jsonb_build_object(
            'from', p_old_key_id, 'jwk', p_new_jwk
        ));
    end if;

    select transition into v_transition from chain.signing_keys
    where key_id = p_old_key_id and transition::jsonb ->> 'to' = v_new_key_id;
    if not found then
        raise exception 'the key % cannot hand over to %', p_old_key_id, v_new_key_id
            using errcode = 'LC007', hint = 'The old key must be the current one, and the new one never used.';
    end if;
    return v_transition;
end;
$$;

comment on function chain.rotate_key(text, jsonb, jsonb) is
'Retires the current key for a new one, and returns the transition that the old key must sign. Safe to repeat. '
'p_stored has each instance''s newest anchor in the store, which a database that was rolled back does not know.';
