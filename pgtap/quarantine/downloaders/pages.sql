select plan(6);

select fixture.file('clean') as file \gset
select quarantine.open(:'file', false, fixture.caller(person)) from unnest('{zoë, al, bo, al}'::text[]) as person;
select quarantine.open(:'file', true, fixture.caller('only asked'));
-- The totals must not depend on the events, of which a file may have millions.
set session_replication_role = replica;
delete from chain.staged;

select quarantine.downloaders(:'file', fixture.caller(), null, 2)::jsonb as first \gset
select is(jsonb_path_query_array(:'first', '$.items[*].actor'), '["al", "bo"]', 'a page has the first names');
select is(jsonb_path_query_array(:'first', '$.items[*].downloads'), '[2, 1]', 'with their totals');
select quarantine.downloaders(:'file', fixture.caller(), :'first'::jsonb ->> 'next', 2)::jsonb as last \gset
select is(jsonb_path_query_array(:'last', '$.items[*].actor'), '["zoë"]', 'the next has the rest');
select is(:'last'::jsonb -> 'next', 'null', 'and ends the list');
select throws_ok(format('select quarantine.downloaders(%L, null, %L)', :'file', 'zz'), 'LZ030', null, 'a bad cursor');
select throws_ok(format('select quarantine.downloaders(%L, null, null, 1001)', :'file'), 'LZ030', null, 'a huge page');

select * from finish();
