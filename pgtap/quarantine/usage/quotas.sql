select plan(10);

select fixture.tenant('tax') as tax \gset
select quarantine.set_policy('{"quota_files": 3, "quota_bytes": 100}', 'tax');
prepare upload as select fixture.upload_as(:'tax', '{}', $1);
prepare used as select files, bytes from quarantine.usage(:'tax');

select fixture.upload_as(:'tax', '{"idempotency_key": "k"}', 40) as first \gset
select quarantine.begin_upload(50, '{}', null, :'tax');
select results_eq('used', 'values (2::int8, 90::int8)', 'an unfinished upload counts in full');
select throws_ok('execute upload(11)', 'LZ016', null, 'a byte too many is refused');
select throws_ok(
    format('select quarantine.admit(%L)', jsonb_build_array(jsonb_build_object(
        'size_bytes', 11, 'declared', '{}'::jsonb, 'caller', :'tax'::jsonb
    ))), 'LZ016', null, 'before it is sent'
);
select lives_ok('execute upload(10)', 'the last byte fits');
select is(fixture.upload_as(:'tax', '{"idempotency_key": "k"}', 40), :'first', 'a retry adds nothing, so it passes');
select lives_ok('select fixture.upload()', 'other tenants have room');

select quarantine.delete(:'first');
select results_eq('used', 'values (2::int8, 60::int8)', 'deleting makes room');
execute upload(1);
select throws_ok('execute upload(1)', 'LZ016', null, 'files are counted too');
select quarantine.set_policy('{"quota_files": "unlimited"}', 'tax');
select lives_ok('execute upload(1)', 'until the quota is lifted');
select results_eq(
    'select tenant::text collate "default", files from quarantine.usage()',
    $$values ('default', 1::int8), ('tax', 4)$$, 'an operator sees every tenant'
);

select * from finish();
