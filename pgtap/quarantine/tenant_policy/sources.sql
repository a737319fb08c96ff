select plan(9);

select fixture.tenant('tax') as tax \gset
select quarantine.set_policy('{"denied_types": "video/*", "keep_error": "9 days"}');
select quarantine.set_policy('{"max_upload_bytes": "10", "denied_types": "image/png", "keep_files": "1 day"}', 'tax');

select results_eq(
    $$select setting, value::text, source from quarantine.tenant_policy('tax')
    where setting in ('max_upload_bytes', 'denied_types', 'keep_files', 'keep_error')$$,
    $$values ('max_upload_bytes', '10', 'tenant'), ('denied_types', '["image/png", "video/*"]', 'both'),
    ('keep_files', '"1 day"', 'tenant'), ('keep_error', '"9 days"', 'installation')$$,
    'each value says where it comes from'
);
select is(value, '"forever"', 'a key gets its own tenant''s policy, whichever it names')
from quarantine.tenant_policy('tax', fixture.caller())
where setting = 'keep_files';
select throws_ok(format($$select fixture.upload_as(%L, '{}', 11)$$, :'tax'), 'LZ013', null, 'its own size holds');
select lives_ok($$select fixture.upload_as(fixture.caller(), '{}', 11)$$, 'and not for others');
select is(
    fixture.pass(fixture.upload_as(:'tax'), '{"media_type": "image/png"}'), 'failed file_type_denied', 'as do its types'
);
select is(
    fixture.pass(fixture.upload_as(:'tax'), '{"media_type": "video/mp4"}'), 'failed file_type_denied',
    'beside the installation''s'
);
select is(fixture.pass(fixture.upload(), '{"media_type": "image/png"}'), 'clean', 'and others keep theirs');

select quarantine.set_policy('{"keep_files": "inherit"}', 'tax');
select is(source, 'installation', 'inherit drops its own value') from quarantine.tenant_policy('tax')
where setting = 'keep_files';
select quarantine.set_policy('{"max_upload_bytes": "7"}');
select results_eq(
    $$select value::int, source from quarantine.tenant_policy('tax') where setting = 'max_upload_bytes'$$,
    $$values (7, 'installation')$$, 'a lower limit of the installation wins'
);

select * from finish();
