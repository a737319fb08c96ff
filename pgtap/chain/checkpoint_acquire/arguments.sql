select plan(5);

select chain_test.start();

select throws_ok($$select chain_test.lease('tail', 0, '2 hours')$$, 'LC007', null, 'a lease is bounded');
select throws_ok($$select chain_test.lease('tail', 0, '0')$$, 'LC007', null, 'on both sides');
select throws_ok(
    $$select chain.checkpoint_acquire(chain_test.instance(), 'tail', 'test', '1 minute', 1, 0)$$,
    'LC007', null, 'a shard loop needs a first cursor'
);
select throws_ok($$select chain_test.lease('family', 0)$$, 'LC007', null, 'and the family row has none');
select is(chain_test.lease('tail', 9), null, 'a shard without a head has nothing to lease');

select * from finish();
