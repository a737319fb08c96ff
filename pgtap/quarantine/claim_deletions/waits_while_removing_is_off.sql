select plan(4);

select fixture.file('infected') as infected, fixture.file('clean') as deleted \gset
select quarantine.set_policy('{"removing": false, "keep_infected": "0"}');
select quarantine.delete(:'deleted');

select is_empty('select quarantine.claim_deletions()', 'nothing goes, whatever its cause');
select is((fixture.row(:'infected')).bytes_removed_at, null, 'and no row says that it has');
select lives_ok(format('select quarantine.rescan(%L)', :'infected'), 'so a file can still be saved');

select quarantine.set_policy('{"removing": true}');
select results_eq(
    'select quarantine.claim_deletions()', array[(fixture.row(:'deleted')).object_key::text], 'the rest only waited'
);

select * from finish();
