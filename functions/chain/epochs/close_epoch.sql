create or replace function chain.close_epoch(
    p_family text,
    p_shard_count int default null
)
returns int
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '5s'
as $$
declare
    v_shard_count int := coalesce(p_shard_count, (chain._local_family(p_family)).shard_count);
    v_epoch int;
begin
    perform chain._local_family(p_family);
    if v_shard_count not between 1 and 64 then
        raise exception 'a family has 1 to 64 shards' using errcode = 'LC007', hint = 'Leave it out to keep the count.';
    elsif not (select passing from chain.status where family = p_family) then
        raise exception 'an epoch of % closes only while its status passes', p_family
            using errcode = 'LC010', hint = 'See `lazaretto chain status`.';
    end if;

    -- Writers share-lock the epoch's row, and new ones would keep getting ahead of our update. They do queue behind a
    -- table lock.
    lock table chain.epochs in exclusive mode;
    update chain.epochs set state = 'closing' where family = p_family and state = 'active' returning epoch into v_epoch;
    if not found then
        raise exception 'the family % has no active epoch', p_family
            using errcode = 'LC006', hint = 'One is closing already, and the next opens once that is confirmed.';
    end if;

    update chain.families set shard_count = v_shard_count where family = p_family;
    perform chain._stage_system_event('chain.epoch_closing', 'family/' || p_family, jsonb_build_object(
        'epoch', v_epoch, 'next_shard_count', v_shard_count
    ));
    return v_epoch;
end;
$$;

comment on function chain.close_epoch(text, int) is
'Ends the active epoch, and returns its number. The next has the given shard count, and opens once the closure is
anchored and confirmed. Events stage meanwhile.';
