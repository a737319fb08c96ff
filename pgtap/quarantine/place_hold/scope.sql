select plan(4);

select fixture.file('clean') as file \gset
select quarantine.create_tenant('other');

select quarantine.place_hold('theirs', p_folder => 'case-1', p_tenant => 'other');
select is_empty(
    'select from quarantine.files_on_hold', 'a folder of the same name in another tenant is another folder'
);

select quarantine.delete(:'file');
select quarantine.place_hold('just in time', :'file') as hold \gset
select is_empty('select quarantine.claim_deletions()', 'a hold saves bytes that are already queued');
select quarantine.release_hold(:'hold');
select is((select count(*) from quarantine.claim_deletions()), 1::int8, 'until it is released');
select throws_ok($$select quarantine.place_hold('on nothing')$$, 'LZ910', null, 'a hold is on something');

select * from finish();
