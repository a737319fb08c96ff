select plan(6);

create function pg_temp.stored(p_time text) returns text language sql as $$
    delete from chain.staged;
    select chain.log('audit', chain_test.event(jsonb_build_object('occurred_at', p_time)));
    select payload ->> 'occurred_at' from chain.staged;
$$;

select is(pg_temp.stored('2026-03-01T01:30:00+05:45'), '2026-02-28T19:45:00.000000Z', 'an offset becomes UTC');
select is(pg_temp.stored('2026-03-01T00:00:00-23:59'), '2026-03-01T23:59:00.000000Z', 'however large');
select is(pg_temp.stored('2026-03-01t00:00:00.123456449z'), '2026-03-01T00:00:00.123456Z', 'lower case, nanoseconds');
select is(pg_temp.stored('2026-03-01 00:00:00-07'), '2026-03-01T07:00:00.000000Z', 'as psql prints it');
select is(pg_temp.stored('2026-03-01T00:00:00+0130'), '2026-02-28T22:30:00.000000Z', 'as strftime prints it');
select is_empty($$
    select bad
    from unnest('{2026-03-01T00:00:00, 2026-02-30T00:00:00Z, now, infinity, 0001-01-01T00:00:00+01}'::text[]) as bad
    where chain_test.refusal(format('select pg_temp.stored(%L)', bad)) <> 'LC003 {"path": "/occurred_at", "index": 1}'
$$, 'a time without an offset, or one that does not exist, is refused');

select * from finish();
