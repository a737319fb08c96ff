select plan(10);

select feed_test.start(), feed_test.write(1, 10);
select feed_test.page() #>> '{items, 2, cursor}' as at_3, feed_test.page() ->> 'next' as at_10 \gset
select feed_test.write(11, 15), feed_test.next_epoch(2), feed_test.next_epoch(5), feed_test.write(16, 30);

select is(feed_test.read(:'at_3'), feed_test.series(4, 30), 'a cursor crosses epochs of any shard count, or empty');
select feed_test.archive(20);
select is(feed_test.read(:'at_3'), feed_test.series(4, 30), 'and reads through the archive');
select feed_test.page('now') ->> 'next' as at_30 \gset

select feed_test.roll_back(25);
select is(feed_test.refusal(:'at_30'), 'LZ051 {"cause": "lost"}', 'a cursor beyond a rollback is gone');
select feed_test.write(26, 100);
select is(feed_test.refusal(:'at_30'), 'LZ051 {"cause": "lost"}', 'also once the chain has grown past it again');
select is(feed_test.read(:'at_10'), feed_test.series(11, 100), 'one before it goes on');
select is(
    feed_test.refusal(quarantine._feed_cursor('default', gen_random_uuid(), 1,
        quarantine._shard_position(0, sha256('')))),
    'LZ051 {"cause": "lost"}',
    'a cursor of an instance that is not here is gone'
);

select feed_test.page('now') ->> 'next' as at_100 \gset
select feed_test.write(101, 110), feed_test.purge(100);
select is(feed_test.refusal(:'at_3'), 'LZ051 {"cause": "purged"}', 'a cursor behind a purge is gone');
select is(feed_test.read(:'at_100'), feed_test.series(101, 110), 'one at its edge has missed nothing');
select is(feed_test.read('start'), feed_test.series(101, 110), 'start is what remains');
select feed_test.purge(110), feed_test.write(111, 111);
select is(feed_test.read('start'), '{111}', 'also where a shard has no rows left');

select * from finish();
