create or replace function chain.register_key(p_jwk jsonb)
returns text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_key_id text := chain._thumbprint(p_jwk);
begin
    -- A lost or tampered key can be replaced only while a successor instance waits for its genesis anchor.
    if exists (select from chain.instances where succeeds is not null and anchor_seq = 0 and sealed_at is null) then
        update chain.signing_keys set valid_until = clock_timestamp() where valid_until is null and key_id <> v_key_id;
        update chain.signing_keys set valid_until = null, jwk = p_jwk where key_id = v_key_id;
    end if;

    insert into chain.signing_keys (key_id, jwk) values (v_key_id, p_jwk) on conflict do nothing;
    if found then
        perform chain._stage_system_event('chain.key_registered', 'signing-key/' || v_key_id, p_jwk);
    elsif not exists (select from chain.signing_keys where key_id = v_key_id and valid_until is null) then
        raise exception 'the key % is not the one that signs these anchors', v_key_id
            using errcode = 'LC007',
            hint = 'Start the emitter with the current key, or use `lazaretto chain rotate-key`.';
    end if;
    return v_key_id;
end;
$$;

comment on function chain.register_key(jsonb) is
'Records the emitter''s public key, once, and returns its RFC 7638 thumbprint. Another key is refused.';
