select plan(8);

select chain_test.healthy();
select chain.verify('audit', 'scrub') as job \gset
select chain_test.claim() as old \gset
select is(chain_test.claim(), null, 'a claim holds');

select chain.append('audit', chain_test.event());
update chain.jobs set leased_until = clock_timestamp();
select isnt(chain_test.claim(), null, 'until its heartbeat stops');
select is(chain.verify_job(:'job') ->> 'events_total', '3', 'the targets are those of the first claim');
select ok(not chain.job_heartbeat(:'old', 1), 'the old claim cannot report');
select is(chain.incident_latch(:'old', 'scrub', 'wrong_hash', '', 1, 0), null, 'or latch');
select is(chain_test.finish(:'old'), null, 'or finish');

update chain.jobs set leased_until = clock_timestamp(), attempts = 3;
select is(chain_test.claim(), null, 'attempts run out');
select is(chain.verify_job(:'job') ->> 'error_code', 'attempts_exhausted', 'and the job says so');

select * from finish();
