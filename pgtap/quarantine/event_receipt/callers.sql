select plan(6);

select chain_test.healthy();
select quarantine.create_tenant('other');
select jsonb_build_object('key', fixture.digest(secret)) as other
from quarantine.create_key('other', 'k', '{audit}') \gset
select chain.log('audit', chain_test.numbered(4));
prepare receipt as select quarantine.event_receipt('audit', chain_test.id($1), $2);

select is(
    quarantine.event_receipt('audit', chain_test.id(2), fixture.caller()) #>> '{events, 0, leaf}', '1',
    'an anchored event has a receipt'
);
select throws_ok('execute receipt(4, fixture.caller())', 'LC009', null, 'a staged one has none yet');
select throws_ok(format('execute receipt(2, %L)', :'other'), 'LC008', null, 'for another tenant it does not exist');
select throws_ok(
    format($$select quarantine.export_events('audit', null, %L)$$, :'other'), 'LC009', null,
    'an export with no tree would prove nothing'
);
select throws_ok(
    $$select quarantine.export_events('files', null, fixture.caller('alex'))$$, 'LC002', null,
    'a caseworker gets no whole events of files'
);
select throws_ok(
    format('select quarantine.file_receipt(%L, fixture.caller())', fixture.upload()), 'LC009',
    'the file has no verdict yet'
);

select * from finish();
