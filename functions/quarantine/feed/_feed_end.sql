create or replace function quarantine._feed_end(
    p_tenant text,
    p_epoch chain.epochs
)
returns text
language plpgsql
stable
as $$
begin
    return quarantine._feed_cursor(p_tenant, p_epoch.instance_id, p_epoch.epoch, (
        select string_agg(quarantine._shard_position(seq, hash), '' order by shard) from chain.heads
        where (instance_id, epoch) = (p_epoch.instance_id, p_epoch.epoch)
    ));
end;
$$;

comment on function quarantine._feed_end(text, chain.epochs) is
'The cursor after all that an epoch holds.';
