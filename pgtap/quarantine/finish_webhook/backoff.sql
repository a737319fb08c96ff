select plan(9);

select feed_test.start();
select feed_test.webhook() as id \gset
select feed_test.write(1, 5);

-- now() stands still in a transaction.
begin;
select is(feed_test.finish(feed_test.claim(), 2, 'http_500'), 'retrying');
select ok(retry_at - now() between '0.5 s' and '1 s', 'the first retry is soon') from quarantine.webhook_list;
select is(feed_test.numbers(feed_test.claim() -> 'events'), '{3, 4, 5}', 'and begins with the event that failed');

select quarantine.finish_webhook((feed_test.claim() ->> 'token')::uuid, 0, 'http_429', '1 year');
select is(retry_at - now(), '5 minutes', 'Retry-After counts, up to the cap') from quarantine.webhook_list;

select count(feed_test.finish(feed_test.claim(), 0, 'timeout')) from generate_series(1, 60);
select ok(retry_at - now() between '150 s' and '300 s', 'retries are capped, and go on') from quarantine.webhook_list;

select quarantine.replay_webhook(:'id', (select failing_cursor from quarantine.webhook_list));
select is(feed_test.numbers(feed_test.claim() -> 'events'), '{4, 5}', 'an operator can skip that event');

select is(feed_test.finish(feed_test.claim(), 0, 'http_410'), 'paused', '410 asks us to stop');
select is(feed_test.claim(), null);
select quarantine.resume_webhook(:'id'), feed_test.finish(feed_test.claim(), 2);
select is((state, delivered, last_error)::text, '(active,4,)', 'a success clears it') from quarantine.webhook_list;
commit;

select * from finish();
