select plan(10);

select is(chain_test.status(), 'unknown', 'before genesis');
select chain_test.start();
select is(chain_test.status(), 'verifying', 'while an input was never sampled');
select chain_test.verify('tail'), chain_test.verify('scrub');
select is(chain_test.status(), 'healthy', 'once all were');

select chain.log('audit', chain_test.event());
select is(chain_test.causes(), '{backlog}', 'a backlog is at best verifying');
select chain_test.drain();
select is(chain_test.causes(), '{lag}', 'and so is lag');
select ok((select passing from chain.status where family = 'audit'), 'which passes');

update chain.checkpoints set last_success_at = now() - interval '3 minutes' where loop = 'tail';
select is(chain_test.status(), 'stale', 'stale goes before verifying');
select chain.run_record(chain_test.lease('family'), 'store_unreachable');
select is(chain_test.status(), 'error', 'error before stale');
select chain_test.latch();
select is(chain_test.status(), 'breached', 'and breached before all');
select is(chain._status_json(null) ->> 'status', 'breached', 'the worst family speaks for all');

select * from finish();
