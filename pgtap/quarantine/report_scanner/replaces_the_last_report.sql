select plan(3);

select is(problem, 'no_unpacker', 'a worker that reports nothing is unfit') from quarantine.report_scanner('w', '{}');
select is(engine, null, 'and nothing is kept of its earlier report') from quarantine.scanner_status;
update quarantine.scanners set reported_at = now() - interval '25 hours';
select quarantine.report_scanner('another', '{}');
select is(array_agg(worker), '{another}', 'a worker is forgotten after a day') from quarantine.scanner_status;

select * from finish();
