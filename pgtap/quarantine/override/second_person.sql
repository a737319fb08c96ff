select plan(4);

select fixture.file('skipped') as file \gset
prepare release (jsonb) as select quarantine.override(:'file', 'checked by hand', null, $1);

select throws_ok('execute release(fixture.caller())', 'LZ004', null, 'it takes a person');
select throws_ok($$execute release(fixture.caller('someone', 'auditor'))$$, 'LZ005', null, 'who is a supervisor');
select throws_ok($$execute release(fixture.caller('uploader', 'admin'))$$, 'LZ007', null, 'and not the uploader');
select lives_ok($$execute release(fixture.caller('someone', 'supervisor'))$$, 'like this one');

select * from finish();
