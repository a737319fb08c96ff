select plan(4);

select fixture.file('skipped') as file \gset
select object_key as key from quarantine.files \gset
select quarantine.override(:'file', 'checked by hand'), quarantine.accept(:'file');

select is(quarantine.report_damage(:'key', 2, false), false, 'a report on another generation changes nothing');
select is(quarantine.report_damage(:'key', 1, false), true, 'one on this generation blocks the file');
select results_eq(
    'select scan_status, reason, overridden_by, review_status, viewable from quarantine.files',
    $$values ('error', 'identity_mismatch', null, 'unreviewed', false)$$,
    'and takes its override and acceptance'
);
select is(quarantine.report_damage(:'key', 1, false), false, 'once');

select * from finish();
