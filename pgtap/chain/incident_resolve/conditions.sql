select plan(12);

select chain_test.healthy(), chain_test.run_job('full');
select chain_test.latch('scrub');
prepare resolve as select chain.incident_resolve(1, 'Restored from the replica', 'Ticket 4411, diff attached');

select throws_ok('resolve', 'LC015', null, 'a run from before the incident does not count');
select chain_test.verify('scrub');
select throws_ok('resolve', 'LC015', null, 'nor a routine pass');
select chain_test.run_job('tail');
select throws_ok('resolve', 'LC015', null, 'nor a run of another loop');
select chain_test.run_job('scrub'), chain_test.run_job('scrub', 'database_error');
select throws_ok('resolve', 'LC015', null, 'nor one that a failed run followed');
select chain_test.run_job('scrub'), chain_test.latch('scrub');
select throws_ok('resolve', 'LC015', null, 'nor one after which it was seen again');

select chain_test.run_job('scrub');
select throws_ok($$select chain.incident_resolve(1, '  fixed  ', 'Ticket 4411')$$, 'LC007', null, 'it takes a reason');
select throws_ok($$select chain.incident_resolve(1, 'Restored the row', null)$$, 'LC007', null, 'and evidence');

select chain_test.login('lazaretto_incident_admin') as admin, chain_test.login('lazaretto_operator') as operator \gset
select chain_test.become(:'operator');
select throws_ok('resolve', '42501', null, 'and the incident admin''s role');
select chain_test.become(:'admin');
select lives_ok('resolve', 'with all of these it is resolved');
select is((select resolved_by from chain.incident_list), :'admin', 'by the login');
select is(chain_test.status(), 'verifying', 'and the family is scrubbed afresh');
select throws_ok('resolve', 'LC016', null, 'once');

select * from finish();
