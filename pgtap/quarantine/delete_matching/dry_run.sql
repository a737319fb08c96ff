select plan(6);

select fixture.upload(jsonb_build_object('name', name, 'metadata', jsonb_build_object('case', left(name, 1))))
from unnest('{a1, a2, a3, b1}'::text[]) as name;
select fixture.upload_as(fixture.tenant('tax'), '{"name": "other", "metadata": {"case": "a"}}');
select quarantine.place_hold('a lawsuit', id) from quarantine.files where name = 'a2';
prepare sweep as select quarantine.delete_matching($1, $2, null, null, fixture.caller())::jsonb - 'next';

select results_eq(
    $$execute sweep('{"metadata": {"case": "a"}}', null)$$,
    $$values ('{"dry_run": true, "files": 2, "bytes": 10, "on_hold": 1}'::jsonb)$$, 'it counts unless told to delete'
);
select is(count(deleted_at), 0::int8, 'and then deletes nothing') from quarantine.files;
execute sweep('{"metadata": {"case": "a"}}', false);
select bag_eq(
    'select name from quarantine.files where deleted_at is null', '{a2, b1, other}'::text[],
    'holds, other values and other tenants stay'
);
select throws_ok(format('execute sweep(%L, false)', filter), 'LZ030', null, 'refused: ' || filter)
from unnest(array['{}', '{"order": "oldest", "metadata": {}}', '{"colour": "red"}']) as filter;

select * from finish();
