select plan(9);

select fixture.many_files(4, 9, '1 day');
select id as held from quarantine.files where name = 'letter-4.pdf' \gset
select quarantine.place_hold('a lawsuit', :'held') as hold \gset

select is(quarantine.delete_old_files(), 0, 'by default files are kept');
select throws_ok(
    $$select quarantine.set_policy('{"keep_files": "36 hours"}')$$, 'LZ910',
    'this keep_files would delete 2 files at once', 'shortening says how many would go'
);
select is(quarantine.delete_old_files(), 0, 'and changes nothing unasked');
select quarantine.set_policy('{"keep_files": "36 hours"}', p_may_delete => true);
select is(quarantine.delete_old_files(), 2, 'then they go');
select is(fixture.listed('{}'), 'letter-1.pdf letter-4.pdf', 'but not a young one, or one on hold');
select is(
    (quarantine.show(id) ->> 'expires_at')::timestamptz, created_at + '36 hours', 'a file says when it will go'
) from quarantine.files
where name = 'letter-1.pdf';
select is(
    array[quarantine.show(:'held') #>> '{holds, 0, id}', quarantine.show(:'held') ->> 'expires_at'],
    array[:'hold', null], 'or which holds keep it'
);

select quarantine.release_hold(:'hold');
refresh materialized view quarantine.incarnation;
select is(quarantine.delete_old_files(), 0, 'nothing goes after a restore, which may have lost a hold');
select quarantine.set_policy('{"removing": true}');
select is(quarantine.delete_old_files(), 1, 'until removing is switched on');

select * from finish();
