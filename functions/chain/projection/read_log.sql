create or replace function chain.read_log(p_family text)
returns jsonb
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select chain._family_json(instances) || jsonb_build_object(
        'backlog', (select count(*) from chain.staged where family = p_family),
        'oldest_staged_at', (select min(received_at) from chain.staged where family = p_family),
        'parked', (select count(*) from chain.parked where family = p_family)
    )
    from chain.instances where family = p_family and sealed_at is null;
$$;

comment on function chain.read_log(text) is
'For a central verifier: a family''s instance, its rules and how much waits to be chained. Null before its genesis.';
