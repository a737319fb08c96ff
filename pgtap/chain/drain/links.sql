select plan(6);

select chain_test.install(2);
select chain.log_batch('audit', jsonb_agg(chain_test.numbered(number))) from generate_series(1, 30) as number;
select is(chain.drain('audit', 0), 0, 'events stay staged until the genesis is confirmed');
select chain_test.anchor();

select is(chain.drain('audit', 0, 5), 5, 'a batch has a limit');
select is(chain_test.drain(), 25::bigint, 'and the rest follow');
select is_empty($$
    select seq from (
        select *, row_number() over along as place, lag(event_hash::bytea) over along as hash_before
        from chain.events window along as (partition by shard order by event_id)
    ) as events
    where seq <> place or shard <> chain._route(event_id) % 2
        or previous_hash <> coalesce(hash_before, chain._origin_hash(chain._current_epoch(instance_id), shard))
$$, 'each shard runs from its origin in the order of staging, without a gap');
select set_eq(
    $$select shard, seq, hash from chain.heads where family = 'audit'$$,
    'select distinct on (shard) shard, seq, event_hash from chain.events order by shard, seq desc',
    'each head is its last row'
);

select chain.log('audit', chain_test.event(jsonb_build_object('data', jsonb_build_object('x', repeat('x', 60000)))))
from generate_series(1, 120);
select cmp_ok(chain.drain('audit', 0), '<=', 35, 'large events make a short batch');

select * from finish();
