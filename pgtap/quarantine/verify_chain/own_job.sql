select plan(4);

select chain_test.healthy();
select jsonb_build_object('key', fixture.digest(secret)) as other
from quarantine.create_key('default', 'k', '{audit}') \gset
select quarantine.verify_chain('audit', 'scrub', fixture.caller()) as job \gset

select is(quarantine.verify_job(:'job', fixture.caller()) ->> 'state', 'queued', 'the key that asked follows the job');
select throws_ok(format('select quarantine.verify_job(%L, %L)', :'job', :'other'), 'LC013', null, 'no other key does');
select throws_ok(
    format($$select quarantine.verify_chain('audit', 'full', %L)$$, :'other'), 'LC011', null, 'one job runs at a time'
);
select chain_test.finish(chain_test.claim());
select is(quarantine.verify_job(:'job', fixture.caller()) ->> 'state', 'ok', 'the job ends with its result');

select * from finish();
