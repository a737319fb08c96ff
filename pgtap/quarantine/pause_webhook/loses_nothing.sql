select plan(4);

select feed_test.start();
select feed_test.webhook() as id \gset
select quarantine.pause_webhook(:'id'), feed_test.write(1, 1);

select is(feed_test.claim(), null, 'a paused endpoint gets nothing');
select results_eq('select state, stuck from quarantine.webhook_list', $$values ('paused', false)$$, 'and is not stuck');
select quarantine.resume_webhook(:'id');
select is(feed_test.numbers(feed_test.claim() -> 'events'), '{1}', 'once resumed, it gets what came meanwhile');
select throws_ok('select quarantine.pause_webhook(gen_random_uuid())', 'LZ910', null, 'an unknown id is refused');

select * from finish();
