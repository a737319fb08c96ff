-- A shard's seqs commit in order, under its head's lock, so no event can appear behind a reader's position. Being
-- stable, this reads epochs, heads, archive and live rows in one snapshot.
create or replace function quarantine._feed_events(
    p_tenant text,
    p_cursor text,
    p_limit int,
    p_family text,
    out events chain.events[],
    out cursors text[],
    out next_cursor text,
    out more boolean
)
language plpgsql
stable
as $$
declare
    c_most_bytes constant int := 4 << 20;
    v_family text := coalesce(p_family, 'files');
    v_bytes bigint := 0;
    v_cursor record;
    v_epoch chain.epochs;
    v_following chain.epochs;
    v_event chain.events;
begin
    next_cursor := p_cursor;
    if p_cursor = 'start' then
        next_cursor := quarantine._feed_start(p_tenant, v_family);
    elsif p_cursor = 'now' then
        next_cursor := quarantine._feed_end(p_tenant, quarantine._last_feed_epoch(v_family));
    end if;
    if next_cursor is null then
        next_cursor := 'start';
        more := false;
        return;
    end if;

    select * into v_cursor from quarantine._parse_feed_cursor(p_tenant, next_cursor);
    select * into v_epoch from chain.epochs
    where (instance_id, epoch) = (v_cursor.instance_id, v_cursor.epoch);
    if v_epoch.family <> v_family then
        raise exception 'that is a cursor of another family'
            using errcode = 'LZ050', hint = 'Keep one for each family.';
    end if;
    perform quarantine._check_feed_position(v_epoch, v_cursor.positions);

    for v_event in
        select event.*
        from chain.heads,
            quarantine._position_seq(v_cursor.positions, heads.shard) as read_through,
            quarantine._feed_shard(p_tenant, heads, read_through, p_limit + 1, p_family is not null) as event
        where (heads.instance_id, heads.epoch) = (v_epoch.instance_id, v_epoch.epoch)
        -- Merge the shards by time, but never reorder the events of one shard.
        order by max(event.received_at) over (partition by event.shard order by event.seq), event.shard, event.seq
        limit p_limit + 1
    loop
        more := cardinality(events) = p_limit or v_bytes > c_most_bytes;
        if more then
            return;
        end if;
        v_cursor.positions := overlay(
            v_cursor.positions placing quarantine._shard_position(v_event.seq, v_event.event_hash)
                from v_event.shard * 12 + 1
        );
        next_cursor := quarantine._feed_cursor(p_tenant, v_epoch.instance_id, v_epoch.epoch, v_cursor.positions);
        v_bytes := v_bytes + case when v_family = 'files' then 0 else octet_length(v_event.payload::text) end;
        events := events || v_event;
        cursors := cursors || next_cursor;
    end loop;

    select (later.epoch).* into v_following
    from quarantine._feed_epochs(v_family) as this
    join quarantine._feed_epochs(v_family) as later on later.rank = this.rank + 1
    where ((this.epoch).instance_id, (this.epoch).epoch) = (v_epoch.instance_id, v_epoch.epoch);
    more := found;
    if not more then
        next_cursor := quarantine._feed_end(p_tenant, v_epoch);
        return;
    end if;
    next_cursor := quarantine._feed_cursor(p_tenant, v_following.instance_id, v_following.epoch, (
        select string_agg(quarantine._shard_position(0, chain._origin_hash(v_following, shard)), '' order by shard)
        from generate_series(0, v_following.shard_count - 1) as shard
    ));
end;
$$;

comment on function quarantine._feed_events is
'A page of a tenant''s chained events in a family, or with a null family those about files, after a cursor, start or '
'now. It has the cursor after each, and ends with its epoch.';
