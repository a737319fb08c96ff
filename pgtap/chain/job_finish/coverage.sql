select plan(6);

select chain_test.healthy();
select encode(hash, 'hex') as head from chain.heads where family = 'audit' \gset

select chain.verify('audit');
select is(chain.job_finish(chain_test.claim(), array[:'head'], true), 'failed', 'one target of two is not enough');
select chain.verify('audit');
select is(chain.job_finish(chain_test.claim(), array[:'head', :'head'], false), 'failed', 'full needs the census too');
select chain.verify('audit');
select is(chain.job_finish(chain_test.claim(), array[:'head', :'head'], true), 'ok', 'all of it is');

select chain.verify('audit') as job \gset
select chain_test.claim() as token \gset
select chain.incident_latch(:'token', 'scrub', 'wrong_hash', '', 1, 0), chain_test.finish(:'token');
select is(chain.verify_job(:'job') ->> 'error_code', 'integrity_failure', 'a finding fails the job');
select is(chain_test.status(), 'breached', 'and latches');

update chain.jobs set ended_at = now() - interval '8 days';
select chain.reap();
select results_eq(
    'select job_id from chain.jobs', array[:'job'::uuid], 'old jobs go, unless an open incident names them'
);

select * from finish();
