create or replace function chain.archive(
    p_family text,
    p_epoch int,
    p_shard int,
    p_limit int default 5000
)
returns bigint
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '5s'
as $$
declare
    v_family chain.families := chain._lock_for_archiving(p_family);
    v_head chain.heads := chain._head(v_family.family, p_epoch, p_shard);
    v_through bigint;
    v_moved bigint;
begin
    select chain._last_expired_seq(v_head, v_head.archived_through, least(
        coalesce(verified_through, 0), anchored_through, v_head.archived_through + p_limit
    ), v_family.archive_after) into v_through
    from chain.shard_status where (instance_id, epoch, shard) = (v_head.instance_id, p_epoch, p_shard);
    if (v_through > v_head.archived_through) is not true then
        return 0;
    end if;

    with moved as (
        delete from chain.events
        where (family, instance_id, epoch, shard) = (p_family, v_head.instance_id, p_epoch, p_shard)
            and seq > v_head.archived_through and seq <= v_through
        returning *
    )
    insert into chain.archived_events select * from moved;
    get diagnostics v_moved = row_count;
    perform chain._refuse_gap(v_moved, v_through - v_head.archived_through);

    update chain.heads set archived_through = v_through
    where (instance_id, epoch, shard) = (v_head.instance_id, p_epoch, p_shard);
    return v_moved;
end;
$$;

comment on function chain.archive(text, int, int, int) is
'Moves the oldest live rows of a shard, if verified and anchored, into the archive. Returns how many.';
