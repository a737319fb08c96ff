select plan(3);

select feed_test.start();
select id, secret as first from quarantine.add_webhook('https://receiver.example/', 'default') \gset
select feed_test.write(1, 1), quarantine.rotate_webhook(:'id') as second \gset

select is(feed_test.claim() -> 'secrets', jsonb_build_array(:'second', :'first'), 'both secrets sign for a while');
select quarantine.rotate_webhook(:'id', '0') as third \gset
select is(feed_test.claim() -> 'secrets', jsonb_build_array(:'third'), 'unless the old one has leaked');
select throws_ok(format($$select quarantine.rotate_webhook(%L, '1 year')$$, :'id'), 'LZ910');

select * from finish();
