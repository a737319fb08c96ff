select plan(3);

select chain_test.start(2);
select chain.run_record(chain_test.lease('tail', 0), 'database_error');
select is(chain_test.status(), 'error', 'an error shows');

select chain.run_record(chain_test.lease('tail', 1), 'ok'), chain.run_record(chain_test.lease('scrub', 0), 'ok');
select is(chain_test.status(), 'error', 'and no other success clears it');

select chain.run_record(chain_test.lease('tail', 0), 'ok');
select is(chain_test.status(), 'verifying', 'only its own');

select * from finish();
