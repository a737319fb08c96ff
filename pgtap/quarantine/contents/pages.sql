select plan(6);

select fixture.upload() as file \gset
select fixture.pass(:'file', fixture.parts(variadic array(
    select case n when 1500 then '{"unread": "encrypted"}' when 7 then '{"listed": false}' else '{}' end::jsonb
    from generate_series(1, 1500) as n
)));

select quarantine.contents(:'file', fixture.caller(), null, 2) as page \gset
select is(
    jsonb_path_query_array(:'page', '$.items[*].status'), '["skipped", "clean"]', 'the part that decided comes first'
);
select is(
    jsonb_array_length(quarantine.contents(:'file', null, :'page'::jsonb ->> 'next') -> 'items'), 998, 'of 1000 at most'
);
select is(
    payload -> 'data' @> '{"parts": 1499, "unread_parts": 1}' and payload::text !~ '"1500"', true,
    'the event has counts and no name'
)
from fixture.events where payload ->> 'type' = 'file.scan_completed';

select quarantine.create_tenant('other');
select throws_ok(format(
    'select quarantine.contents(%L, %L)', :'file', jsonb_build_object('key', fixture.digest(secret))
), 'LZ020', null, 'another tenant finds no such file')
from quarantine.create_key('other', 'k', '{read}');

select quarantine.delete(:'file');
select is(quarantine.contents(:'file') -> 'items', '[]', 'deleting the file erases the names');
select is((fixture.row(:'file')).part, null, 'the deciding one too');

select * from finish();
