select plan(5);

select feed_test.start(), feed_test.write(1, 2), feed_test.webhook(), feed_test.claim();

select feed_test.write(101, 103, 'other');
select is(feed_test.claim(), null, 'an idle endpoint is owed nothing of another tenant');
select is(cursor, feed_test.page('now') ->> 'next', 'and moves past it') from quarantine.webhooks;

select feed_test.write(3, 3), feed_test.write(104, 106, 'other');
select feed_test.claim() as claim \gset
select is(feed_test.numbers(:'claim'::jsonb -> 'events'), '{3}', 'but not past its own event among others');
select feed_test.finish(:'claim', 1), feed_test.claim();

select feed_test.roll_back(2), feed_test.write(110, 150, 'other');
select is(feed_test.claim() -> 'token', 'null', 'nor over a chain that was rolled back and has grown again');

select quarantine.replay_webhook(id, 'now'), feed_test.claim() from quarantine.webhook_list;
select feed_test.write(4, 4), feed_test.write(151, 153, 'other'), feed_test.purge(153);
select is(feed_test.claim() -> 'token', 'null', 'nor past an event that was purged before it looked');

select * from finish();
