select plan(4);

select chain_test.start();
select chain.log('audit', chain_test.numbered(number)) from generate_series(1, 5) as number;
select id as third from chain.staged where event_id = chain_test.id(3) \gset

select is(
    (select first_id from chain.shards_to_drain(:third) where family = 'audit'), :third::bigint, 'a look can start late'
);
select is(chain.drain('audit', 0, 1000, :third), 3, 'and so can a drain');
select is_empty(format('select from chain.shards_to_drain(%s)', :third), 'which leaves nothing there');
select is(chain_test.drain(), 2::bigint, 'a full look finds what was passed over');

select * from finish();
