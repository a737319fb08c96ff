select plan(3);

select feed_test.start();
select fixture.file('clean') as file \gset
select count(quarantine.open(:'file', false, fixture.caller())) from generate_series(1, 1000);
select feed_test.drain();
select count(quarantine.open(:'file', false, fixture.caller())) from generate_series(1, 5);

select is(jsonb_array_length(quarantine.history(:'file') -> 'items'), 1000, 'a page is bounded by default');

create temporary table pages as
with recursive pages (page) as (
    select quarantine.history(:'file', null, null, 251)
    union all
    select quarantine.history(:'file', null, page ->> 'next', 251) from pages where page ->> 'next' is not null
)
select page from pages;
select results_eq(
    $$select count(*), count(distinct item -> 'event_id') from pages, jsonb_array_elements(page -> 'items') as item$$,
    'values (1007::bigint, 1007::bigint)', 'the pages hold each event once, chained or staged'
);
select throws_ok(format('select quarantine.history(%L, null, %L)', :'file', 'x'), 'LC007', null, 'a bad cursor');

select * from finish();
