select plan(1);

select feed_test.start(), feed_test.write(1, 5);
select feed_test.page() ->> 'next' as at_5 \gset
select feed_test.next_epoch(2), feed_test.write(6, 10), feed_test.purge(7);

select throws_ok(format('select feed_test.read(%L)', :'at_5'), 'LZ051', null, 'no cursor crosses into a gap');

select * from finish();
