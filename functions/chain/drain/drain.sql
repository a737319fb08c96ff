create or replace function chain.drain(
    p_family text,
    p_shard int,
    p_limit int default 1000,
    p_from_id bigint default 0
)
returns int
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '1s'
set enable_seqscan = off -- A plan cached while chain.staged was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set enable_bitmapscan = off -- A bitmap scan would read and sort the whole backlog.
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    c_batch_bytes constant int := 2 * 1024 * 1024;
    v_epoch chain.epochs := chain._lock_active_epoch(p_family);
    v_ctids tid[];
    v_rows chain.staged[];
begin
    v_ctids := array(
        select row_ctid from (
            select row_ctid, sum(payload_bytes) over (rows unbounded preceding) - payload_bytes as bytes_before
            from (
                select ctid as row_ctid, payload_bytes from chain.staged
                where family = p_family and id >= p_from_id and route % v_epoch.shard_count = p_shard
                    and v_epoch.epoch is not null
                order by id
                limit least(p_limit, 10000)
                for update skip locked
            ) as locked
        ) as sized
        where bytes_before < c_batch_bytes
    );
    if v_ctids = '{}' then
        return 0;
    end if;

    with taken as (delete from chain.staged where ctid = any(v_ctids) returning id, staged)
    select array(select staged from taken order by id) into v_rows;
    perform chain._append_or_park(v_epoch, p_shard, v_rows);
    return cardinality(v_rows);
end;
$$;

comment on function chain.drain(text, int, int, bigint) is
'Moves the oldest staged events of one shard, from an id on, into the chain. Returns how many left staging.';
