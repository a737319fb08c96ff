select plan(6);

select fixture.upload() as below, fixture.upload() as at_max, fixture.upload() as above \gset
update quarantine.files set attempts = case id when :'below' then 4 when :'at_max' then 5 else 6 end;

select isnt(fixture.claim(:'below'), null, 'at max - 1 a file gets its last attempt');
select is((fixture.row(:'below')).attempts, 5, 'which is counted at the claim');
select is(fixture.claim(:'at_max'), null, 'at max it gets none');
select is(fixture.claim(:'above'), null, 'nor at max + 1');
select is(fixture.claim(:'below'), null, 'a crash after the last claim is judged when the lease lapses');
select results_eq(
    'select distinct upload_state, scan_status, reason, final, fixture.story(id) from quarantine.files',
    $$values ('pending', 'error', 'attempts_exhausted', true, 'uploaded scan_completed')$$,
    'each ends as error, once'
);

select * from finish();
