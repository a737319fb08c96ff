select plan(5);

select fixture.file('skipped') as deleted \gset
select quarantine.delete(:'deleted');

select throws_ok(format($$select quarantine.override(%L, 'checked by hand')$$, file), 'LZ025', null, what)
from (
    values
    (fixture.file('clean'), 'clean'),
    (fixture.file('infected'), 'infected'),
    (fixture.file('error'), 'error'),
    (fixture.upload(), 'pending'),
    (:'deleted', 'deleted')
) as cases (file, what);

select * from finish();
