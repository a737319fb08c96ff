select plan(8);

select feed_test.start(), feed_test.write(1, 2), feed_test.webhook();
select is(feed_test.claim(), null, 'a new endpoint is owed nothing from before');

select feed_test.write(3, 6), feed_test.write(101, 103, 'other');
select feed_test.claim() as first \gset
select is(feed_test.numbers(:'first'::jsonb -> 'events'), '{3, 4, 5, 6}', 'it is owed its tenant''s new events');
select is_empty('select * from quarantine.claim_webhooks()', 'one worker has it at a time');

select feed_test.claim() as second \gset
select is(:'second'::jsonb -> 'events', :'first'::jsonb -> 'events', 'after the lease another gets the same events');
select is(feed_test.finish(:'first', 4), 'stale', 'and the first no longer counts');
select is(feed_test.finish(:'second', 5), 'stale', 'nor does a count beyond the batch');

select feed_test.finish(:'second', 4), feed_test.claim();
select xmin as version from quarantine.webhooks \gset
select pg_sleep(0.3), (select count(*) from quarantine.claim_webhooks());
select is(xmin::text, :'version', 'an idle endpoint is not written to') from quarantine.webhooks;

select feed_test.write(104, 110, 'other'), feed_test.claim(), feed_test.purge(110), feed_test.write(111, 111);
select is(feed_test.numbers(feed_test.claim() -> 'events'), '{111}', 'a quiet endpoint keeps ahead of a purge');

select * from finish();
