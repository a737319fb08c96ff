select plan(12);

select fixture.tenant('tax') as tax \gset
prepare change as select quarantine.set_policy($1, 'tax');

select throws_ok(format('execute change(%L)', changes), 'LZ910', null, 'refused: ' || changes)
from unnest(array[
    '{"colour": "red"}', '{"lease": "1 hour"}', '{"keep_files": "30"}', '{"keep_files": "0 days"}',
    '{"quota_files": -1}', '{"max_upload_bytes": "1TiB"}', '{"keep_files": "1 day", "unscannable": "serve"}'
]) as changes;
select is_empty('table quarantine.tenant_policies', 'and nothing has changed');

execute change('{"unscannable": "block", "keep_infected": "2 days", "recheck_after": "3 days"}');
select fixture.upload_as(:'tax') as locked, fixture.upload_as(:'tax') as bad, fixture.upload_as(:'tax') as good \gset
select is(fixture.pass(:'locked', '{"signature": "Heuristics.Encrypted.Zip"}'), 'error encrypted', 'it can block');
select fixture.pass(:'bad', '{"signature": "Bad"}'), fixture.pass(:'good');
select is(due_at - queued_at, '2 days', 'it has its own keep time') from quarantine.deletions where file_id = :'bad';
select is(rechecks.due_at - files.scanned_at, '3 days', 'and rechecks')
from quarantine.rechecks join quarantine.files on files.id = file_id
where file_id = :'good';

select quarantine.set_policy('{"keep_infected": "5 days"}');
select is(array_agg(tenant::text), '{default}', 'only tenants that a change affects are told of it')
from chain.staged
where payload #>> '{data, keep_infected}' = '5 days' and tenant <> chain._operators_tenant();

select * from finish();
