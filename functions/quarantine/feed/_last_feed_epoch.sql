create or replace function quarantine._last_feed_epoch()
returns chain.epochs
language plpgsql
stable
as $$
begin
    return (select epoch from quarantine._feed_epochs() order by rank desc limit 1);
end;
$$;

comment on function quarantine._last_feed_epoch() is
'The epoch in which the feed ends. Null before genesis.';
