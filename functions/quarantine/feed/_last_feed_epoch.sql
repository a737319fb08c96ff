create or replace function quarantine._last_feed_epoch(p_family text)
returns chain.epochs
language plpgsql
stable
as $$
begin
    return (select epoch from quarantine._feed_epochs(p_family) order by rank desc limit 1);
end;
$$;

comment on function quarantine._last_feed_epoch is
'The epoch in which a family''s feed ends. Null before genesis.';
