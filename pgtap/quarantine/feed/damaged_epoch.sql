select plan(2);

select feed_test.start(), feed_test.write(1, 5);
select feed_test.page() ->> 'next' as at_5 \gset
select feed_test.next_epoch(2), feed_test.write(6, 8);
delete from chain.heads where family = 'files' and epoch = 1 and shard = 1;

select is(feed_test.refusal(:'at_5'), 'LZ051 {"cause": "lost"}', 'a cursor into an epoch that lost a head is gone');
select is(feed_test.read('start'), '{6, 7, 8}', 'and start comes after that epoch');

select * from finish();
