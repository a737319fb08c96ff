select plan(2);

select quarantine.report_scanner('another', '{}'), fixture.upload();
select quarantine.retire_scanner('w');

select is(array_agg(worker), '{another}', 'only the named worker is forgotten') from quarantine.scanner_status;
select throws_ok($$select quarantine.claim('w')$$, 'LZ902', null, 'and it can claim nothing until it reports again');

select * from finish();
