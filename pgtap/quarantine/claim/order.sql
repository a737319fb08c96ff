select plan(4);

select fixture.file('clean') as bulk \gset
select quarantine.rescan_matching('clean');
select fixture.upload() as first, fixture.upload() as second, fixture.upload() as later \gset
update quarantine.files set due_at = now() + interval '1 hour' where id = :'later';

select results_eq(
    $$select file_id from quarantine.claim('w', 2)$$, array[:'first', :'second']::uuid[],
    'live uploads go first, in order'
);
select results_eq($$select file_id from quarantine.claim('w', 9)$$, array[:'bulk']::uuid[], 'and only what is due');
select results_eq(
    'select pending, scanning, bulk from quarantine.backlog', 'values (4::int8, 3::int8, 1::int8)',
    'the backlog counts them'
);
select throws_ok($$select quarantine.claim('stranger')$$, 'LZ902', null, 'a worker must report first');

select * from finish();
