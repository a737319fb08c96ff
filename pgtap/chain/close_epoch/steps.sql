select plan(11);

select chain_test.install();
select throws_ok($$select chain.close_epoch('audit')$$, 'LC010', null, 'closure needs a status that passes');
select chain_test.healthy();
prepare states as select state from chain.epochs where family = 'audit' order by epoch;

select throws_ok($$select chain.close_epoch('audit', 65)$$, 'LC007', null, 'and a shard count in range');
select is(chain.close_epoch('audit', 3), 1, 'it names the epoch');
select throws_ok($$select chain.close_epoch('audit')$$, 'LC006', null, 'which closes once');
select throws_ok($$select chain.append('audit', chain_test.event())$$, 'LC006', null, 'an append must try again');
select chain.log('audit', chain_test.event());
select is(chain.drain('audit', 0), 0, 'and a logged event waits');

select chain_test.emit();
select results_eq('states', '{anchored}'::text[], 'the emitter alone opens nothing');
select is(chain_test.next_manifest(), null, 'and signs no more');
select chain_test.confirm(chain_test.lease('family'), 3);
select results_eq('states', '{closed, active}'::text[], 'the confirmation opens the next');
select results_eq(
    'select shard_count, opened_from from chain.epochs where epoch = 2',
    $$select 3, manifest_hash from chain.anchors where kind = 'epoch_closure'$$,
    'with the new count, from the closing anchor'
);
select chain_test.drain();
select is((select count(*) from chain.events where epoch = 2), 1::bigint, 'and the event is chained there');

select * from finish();
