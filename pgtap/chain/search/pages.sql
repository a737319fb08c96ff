select plan(8);

select chain_test.start(2);
select chain.append('audit', chain_test.numbered(number, jsonb_build_object(
    'actor', 'user' || number % 2, 'type', 'type' || number % 3, 'resource', 'thing/' || number,
    'occurred_at', format('2026-01-0%sT00:00:00Z', (number + 1) / 2)
))) from generate_series(1, 6) as number;
create function pg_temp.found(p_filter jsonb, p_cursor text default null, p_limit int default null) returns text
language sql as $$
    select string_agg(right(event ->> 'event_id', 1), '')
    from jsonb_array_elements(chain._search('audit', 'default', p_filter, p_cursor, p_limit) -> 'items') as event;
$$;

select is(pg_temp.found('{}'), '654321', 'newest first');
select is(pg_temp.found('{"actor": "user1", "type": "type0"}'), '3', 'by actor and type');
select is(pg_temp.found('{"resource": "thing/4"}'), '4', 'by resource');
select is(pg_temp.found('{"since": "2026-01-02T01:00:00+01:00", "until": "2026-01-03T00:00:00Z"}'), '43', 'by time');
select is(
    pg_temp.found('{}', chain._search('audit', 'default', '{}', null, 3) ->> 'next'), '321', 'a page can end in a tie'
);
select is(chain._search('audit', 'default', '{}', null, 6) -> 'next', 'null', 'the last page has no next');
select throws_ok($$select pg_temp.found('{"since": "yesterday"}')$$, 'LC007', null, 'a bad time is refused');
select throws_ok($$select pg_temp.found('{}', 'page2')$$, 'LC007', null, 'and a bad cursor');

select * from finish();
