select plan(9);

select is(feed_test.page('now'), '{"items": [], "next": "start", "more": false}', 'before genesis, now is the start');

select feed_test.start();
select feed_test.write(1, 10), feed_test.write(101, 130, 'other'), feed_test.write(11, 20);

select is(feed_test.read(null), feed_test.series(1, 20), 'pages give the tenant''s events once each, oldest first');
select is(feed_test.read(feed_test.page() #>> '{items, 6, cursor}'), feed_test.series(8, 20), 'each item has a cursor');
select is(feed_test.page(null, 20) -> 'more', 'false', 'a page that just holds the rest is the last');

select feed_test.page('now') ->> 'next' as present \gset
select is(feed_test.page(:'present'), jsonb_build_object('items', '[]'::jsonb, 'next', :'present', 'more', false));
select feed_test.write(21, 22);
select is(feed_test.read(:'present'), '{21, 22}', 'now passes over all that was there');

select chain.log('audit', chain_test.event('{"type": "file.uploaded", "data": {"n": 99}}')), feed_test.drain();
select is(feed_test.read(:'present'), '{21, 22}', 'an application cannot plant a file event through its own family');

select throws_ok('select feed_test.page(null, 0)', 'LZ030');
select secret from quarantine.create_key('default', 'uploader', '{upload}') \gset
select throws_ok(format($$select quarantine.feed(null, null, '{"key": "%s"}')$$, fixture.digest(:'secret')), 'LZ002');

select * from finish();
