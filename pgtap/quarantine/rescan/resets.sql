select plan(5);

select fixture.file('skipped') as released, fixture.file('infected') as infected \gset
select quarantine.override(:'released', 'checked by hand'), quarantine.accept(:'released');
select quarantine.rescan(:'released'), quarantine.rescan(:'infected');

select results_eq(
    'select distinct scan_status, generation, attempts, overridden_at, review_status, viewable from quarantine.files',
    $$values ('pending', 2, 0, null::timestamptz, 'unreviewed', false)$$,
    'a rescan starts afresh'
);
select alike(fixture.story(:'released'), '% scan_requeued acceptance_revoked', 'and says what was revoked');
select is_empty('select from quarantine.deletions', 'bytes that were to expire stay');
select is(fixture.pass(:'infected'), 'clean', 'a clean verdict releases a file that was once infected');
select ok((fixture.row(:'infected')).ever_infected, 'which is remembered');

select * from finish();
