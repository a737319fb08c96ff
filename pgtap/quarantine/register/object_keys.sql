select plan(5);

select fixture.file('clean');

select throws_ok(
    format('select quarantine.register(%L, 5, fixture.digest(''x''), ''{}'', fixture.caller())', alias),
    '23514', null, 'no second row can name an object as ' || shape
)
from quarantine.files
cross join unnest(array['/%s', '%s/', 'files/../%s', 'files//%s', 'lazaretto-installation']) as shape
cross join format(shape, object_key) as alias;

select * from finish();
