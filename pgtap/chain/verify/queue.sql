select plan(8);

select throws_ok($$select chain.verify('audit')$$, 'LC012', null, 'a target that no verifier serves is refused');
select chain_test.healthy();
select throws_ok($$select chain.verify('audit', 'all')$$, 'LC007', null, 'loops are a closed list');

select chain.verify('audit') as job \gset
select is(
    chain_test.refusal($$select chain.verify('audit', 'tail')$$), format('LC011 {"job_id": "%s"}', :'job'),
    'one job is active per family'
);
select is(chain.verify_job(:'job') ->> 'state', 'queued', 'its requester can poll it');
select throws_ok(format('select chain._job_json(%L, $$key:other$$)', :'job'), 'LC013', null, 'and nobody else');

select is(chain_test.finish(chain_test.claim(), 'database_error'), 'failed', 'a run can fail');
select is(chain_test.status(), 'healthy', 'which does not feed status');

update chain.checkpoints set acquired_at = now() - interval '3 minutes';
select throws_ok($$select chain.verify('audit')$$, 'LC012', null, 'a dead verifier serves nothing');

select * from finish();
