select plan(4);

select feed_test.start();
select feed_test.webhook() as id \gset
select feed_test.write(1, 5), feed_test.purge(3);

select is(feed_test.claim() -> 'token', 'null', 'an endpoint behind a purge is reported');
select is(paused_for, 'cursor_gone', 'and paused, not moved past the gap') from quarantine.webhook_list;
select is(feed_test.claim(), null, 'once');

select quarantine.replay_webhook(:'id', 'start');
select is(feed_test.numbers(feed_test.claim() -> 'events'), '{4, 5}', 'until an operator says where to go on');

select * from finish();
