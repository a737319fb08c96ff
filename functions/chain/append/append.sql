create or replace function chain.append(
    p_family text,
    p_events jsonb
)
returns table (
    event_id uuid,
    instance_id uuid,
    epoch int,
    shard int,
    seq bigint,
    event_hash bytea
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off -- A plan cached while chain.events was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    v_rows chain.staged[] := chain._validate_batch(
        chain._writable_family(p_family), chain._login_tenant(p_family), session_user, chain._as_batch(p_events)
    );
    v_canonical text[] := chain._canonical_each(array(select payload from unnest(v_rows)));
    v_epoch chain.epochs := chain._lock_active_epoch(p_family);
    v_part record;
    v_conflicts bigint[];
begin
    if v_epoch.epoch is null then
        raise exception 'the family % has no active epoch', p_family
            using errcode = 'LC006', hint = 'Try again shortly, or use chain.log, which stages meanwhile.';
    end if;

    for v_part in
        select
            ((staged).route % v_epoch.shard_count)::int as shard,
            array_agg(staged order by (staged).id) as staged,
            array_agg(canonical order by (staged).id) as canonical
        from (select unnest(v_rows), unnest(v_canonical)) as batch (staged, canonical)
        group by 1
        order by 1
    loop
        v_conflicts := chain._append_to_shard(v_epoch, v_part.shard, v_part.staged, v_part.canonical);
        if v_conflicts <> '{}' then
            perform chain._refuse_conflict(v_conflicts[1]::int);
        end if;
    end loop;

    return query
    select found.event_id, found.instance_id, found.epoch, found.shard, found.seq, found.event_hash::bytea
    from unnest(v_rows) as batch
    cross join chain._find_event(batch.family, batch.tenant, batch.event_id) as found
    order by batch.id;
end;
$$;

comment on function chain.append(text, jsonb) is
'Chains an event, or an array of them, at once. Their shards stay locked until the caller''s transaction ends.';
