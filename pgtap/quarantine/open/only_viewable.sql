select plan(7);

select fixture.file('clean') as clean, fixture.file('clean') as deleted \gset
select quarantine.delete(:'deleted');

select throws_ok(format('select quarantine.open(%L, false, fixture.caller())', file), state, null, what)
from (
    values
    (fixture.file('infected'), 'LZ022'::char(5), 'infected'),
    (fixture.file('skipped'), 'LZ022', 'skipped'),
    (fixture.file('error'), 'LZ022', 'error'),
    (fixture.upload(), 'LZ021', 'pending'),
    (:'deleted', 'LZ023', 'deleted')
) as cases (file, state, what);

select is((quarantine.open(:'clean', true, fixture.caller())).object_key, null, 'headers come without the key');
select quarantine.open(:'clean', false, fixture.caller());
select is(fixture.story(:'clean'), 'uploaded scan_completed downloaded', 'and the key comes with an event');

select * from finish();
