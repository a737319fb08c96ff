select plan(7);

create function feed_test.news(p_since jsonb) returns text[] language sql as $$
    select case when tenants is not null then array(select distinct unnest(tenants) order by 1) end
    from quarantine.feed_news(p_since);
$$;

select feed_test.start(), feed_test.write(1, 9);
select is(feed_test.news(null), null, 'the first look may be news for anyone');

select place from quarantine.feed_news(null) \gset
select is(feed_test.news(:'place'), '{}', 'nothing has happened');
select feed_test.write(101, 120, 'other');
select is(feed_test.news(:'place'), '{other}', 'one tenant''s events are no news for another');
select feed_test.write(10, 10), feed_test.archive(10);
select is(feed_test.news(:'place'), '{default, other}', 'a single event is, even once it is archived');

select place from quarantine.feed_news(null) \gset
select feed_test.roll_back(110);
select is(feed_test.news(:'place'), null, 'a head that has gone back concerns everyone');

select place from quarantine.feed_news(null) \gset
select feed_test.next_epoch(2), feed_test.write(11, 11);
select is(feed_test.news(:'place'), null, 'as does a new epoch');

select is(quarantine.feed_tenant(fixture.caller()), 'default');

select * from finish();
