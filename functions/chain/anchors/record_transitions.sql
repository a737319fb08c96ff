create or replace function chain.record_transitions(p_signed text[])
returns void
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    update chain.signing_keys set transition_jws = jws
    from unnest(p_signed) as jws
    where split_part(jws, '.', 2) = chain._base64url(convert_to(transition, 'UTF8'))
        and transition_jws is distinct from jws;
$$;

comment on function chain.record_transitions is
'Keeps the key transitions that the emitter found in the store, for receipts.';
