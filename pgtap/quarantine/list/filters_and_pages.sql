select plan(7);

select fixture.file('clean') as clean, fixture.file('infected') as infected, fixture.upload() as pending \gset
select quarantine.delete(fixture.file('clean')), quarantine.accept(:'clean');
create function fixture.ids(p_page json) returns uuid[] language sql as $$
    select array(select (item ->> 'id')::uuid from json_array_elements(p_page -> 'items') as item)
$$;

select is(fixture.ids(quarantine.list(folder, scan, review, null, after::uuid, size, fixture.caller())), ids, what)
from (
    values
    (null, null, null, null, null, array[:'pending', :'infected', :'clean']::uuid[], 'newest first, none deleted'),
    ('case-1', null, null, null, null, array[:'infected', :'clean']::uuid[], 'by folder'),
    (null, 'infected', null, null, null, array[:'infected']::uuid[], 'by scan status'),
    (null, null, 'accepted', null, null, array[:'clean']::uuid[], 'by review status'),
    (null, null, null, :'pending', 1, array[:'infected']::uuid[], 'a page after a cursor')
) as cases (folder, scan, review, after, size, ids, what);
select is(
    quarantine.list(null, null, null, null, null, 2, fixture.caller()) ->> 'next', :'infected', 'next is a cursor'
);
select throws_ok(
    $$select quarantine.list(null, 'fine', null, null, null, null, fixture.caller())$$, 'LZ030', null, 'a bad filter'
);

select * from finish();
