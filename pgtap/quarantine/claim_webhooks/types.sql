select plan(2);

select feed_test.start(), feed_test.webhook('default', '{file.scan_completed}');
select feed_test.write(1, 150), fixture.file('clean'), feed_test.drain();

select is(feed_test.finish(feed_test.claim(), 0), 'delivered', 'a page of unwanted events is passed over');
select is(jsonb_path_query_array(feed_test.claim(), '$.events[*].type'), '["file.scan_completed"]');

select * from finish();
