-- Staging swings between empty and full faster than its statistics, so the planner is held to the index.
create or replace function chain.drain(
    p_family text,
    p_shard int,
    p_limit int default 1000
)
returns int
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '1s'
set enable_seqscan = off
set enable_bitmapscan = off
set jit = off
as $$
declare
    c_batch_bytes constant int := 2 * 1024 * 1024;
    v_epoch chain.epochs := chain._lock_active_epoch(p_family);
    v_rows chain.staged[];
begin
    with locked as (
        select ctid as place, id, payload_bytes from chain.staged
        where family = p_family and route % v_epoch.shard_count = p_shard and v_epoch.epoch is not null
        order by id
        limit least(p_limit, 10000)
        for update skip locked
    ),
    sized as (
        select place, sum(payload_bytes) over (order by id) - payload_bytes as bytes_before from locked
    ),
    taken as (
        delete from chain.staged
        where ctid = any(array(select place from sized where bytes_before < c_batch_bytes))
        returning id, staged
    )
    select array_agg(staged order by id) into v_rows from taken;

    if v_rows is null then
        return 0;
    end if;
    perform chain._drain_rows(v_epoch, p_shard, v_rows);
    return cardinality(v_rows);
end;
$$;

comment on function chain.drain(text, int, int) is
'Moves the oldest staged events of one shard into the chain. Returns how many left staging.';
