-- A shard's seqs commit in order, under its head's lock, so nothing can appear behind a mark. Being stable, this reads
-- epochs, heads, archive and live rows in one snapshot.
create or replace function chain._feed(
    p_tenant text,
    p_cursor text,
    p_limit int,
    out events chain.events[],
    out cursors text[],
    out next_cursor text,
    out more boolean
)
language plpgsql
stable
set jit = off
as $$
declare
    v_place record;
    v_epoch chain.epochs;
    v_following chain.epochs;
    v_event chain.events;
begin
    next_cursor := p_cursor;
    if p_cursor = 'start' then
        next_cursor := chain._feed_start(p_tenant);
    elsif p_cursor = 'now' then
        next_cursor := chain._feed_end(p_tenant, chain._last_feed_epoch());
    end if;
    if next_cursor is null then
        next_cursor := 'start';
        more := false;
        return;
    end if;

    select * into v_place from chain._feed_parse(p_tenant, next_cursor);
    select * into v_epoch from chain.epochs
    where (family, instance_id, epoch) = ('files', v_place.instance_id, v_place.epoch);
    perform chain._feed_check(v_epoch, v_place.marks);

    for v_event in
        select event.*
        from chain.heads,
            chain._feed_shard(p_tenant, heads, chain._feed_seq(v_place.marks, heads.shard), p_limit + 1) as event
        where (heads.instance_id, heads.epoch) = (v_epoch.instance_id, v_epoch.epoch)
        -- By time across shards, as far as that keeps each shard in its own order.
        order by max(event.received_at) over (partition by event.shard order by event.seq), event.shard, event.seq
        limit p_limit + 1
    loop
        more := cardinality(events) = p_limit;
        if more then
            return;
        end if;
        v_place.marks := overlay(
            v_place.marks placing chain._feed_mark(v_event.seq, v_event.event_hash) from v_event.shard * 12 + 1
        );
        next_cursor := chain._feed_cursor(p_tenant, v_epoch.instance_id, v_epoch.epoch, v_place.marks);
        events := events || v_event;
        cursors := cursors || next_cursor;
    end loop;

    select (later.epoch).* into v_following
    from chain._feed_epochs() as this join chain._feed_epochs() as later on later.rank = this.rank + 1
    where ((this.epoch).instance_id, (this.epoch).epoch) = (v_epoch.instance_id, v_epoch.epoch);
    more := found;
    if not more then
        next_cursor := chain._feed_end(p_tenant, v_epoch);
        return;
    end if;
    next_cursor := chain._feed_cursor(p_tenant, v_following.instance_id, v_following.epoch, (
        select string_agg(chain._feed_mark(0, chain._origin_hash(v_following, shard)), '' order by shard)
        from generate_series(0, v_following.shard_count - 1) as shard
    ));
end;
$$;

comment on function chain._feed(text, text, int) is
'A page of a tenant''s chained file events after a cursor, or after start or now, and the cursor after each. A page
ends with its epoch.';
