select plan(9);

select fixture.many_files(3, 9, '1 hour');
select fixture.upload_as(fixture.caller('alex'), '{"name": "x", "metadata": {"case": "1", "kind": "id"}}');
select fixture.upload('{"name": "y", "metadata": {"case": "1"}}');
select fixture.upload_as(fixture.tenant('tax'), '{"name": "x", "metadata": {"case": "1"}}');

select is(fixture.listed(filter::jsonb), names, filter)
from (
    values ('{"metadata": {"case": "1"}}', 'y x'),
    ('{"metadata": {"case": "1"}, "order": "oldest"}', 'x y'),
    ('{"metadata": {"case": "1", "kind": "id"}}', 'x'),
    ('{"name": "x"}', 'x'),
    ('{"uploaded_by": "alex"}', 'x'),
    (format('{"since": "%s"}', chain._utc(now() - interval '90 minutes')), 'y x letter-1.pdf'),
    (format('{"until": "%s"}', chain._utc(now() - interval '90 minutes')), 'letter-2.pdf letter-3.pdf')
) as cases (filter, names);
select throws_ok(format('select fixture.listed(%L)', filter), 'LZ030', null, 'refused: ' || filter)
from unnest(array['{"since": "yesterday"}', '{"order": "name"}']) as filter;

select * from finish();
