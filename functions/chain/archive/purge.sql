create or replace function chain.purge(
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
    -- Age and holds are looked at again, because either may have changed since the boundary was proposed.
    v_through bigint := chain._last_expired_seq(
        v_head, v_head.purged_through, least(chain._purge_limit(v_head), v_head.purged_through + p_limit),
        chain._purge_age(v_family)
    );
    v_hash bytea := chain._hash_at(p_family, v_head.instance_id, p_epoch, p_shard, v_through);
    v_removed bigint;
begin
    if (v_through > v_head.purged_through) is not true then
        return 0;
    end if;

    delete from chain.archived_events
    where (family, instance_id, epoch, shard) = (p_family, v_head.instance_id, p_epoch, p_shard)
        and seq > v_head.purged_through and seq <= v_through;
    get diagnostics v_removed = row_count;
    perform chain._refuse_gap(v_removed, v_through - v_head.purged_through);

    update chain.heads set purged_through = v_through, purged_hash = v_hash
    where (instance_id, epoch, shard) = (v_head.instance_id, p_epoch, p_shard);
    return v_removed;
end;
$$;

comment on function chain.purge(text, int, int, int) is
'Deletes the oldest archived rows of a shard, as far as a confirmed anchor allows. Returns how many.';
