select plan(4);

select chain_test.healthy();
select jsonb_build_object('key', fixture.digest(secret)) as reader
from quarantine.create_key('default', 'k', '{read}') \gset

select is(quarantine.chain_status('audit', fixture.caller()) ->> 'status', 'healthy', 'it gives one family''s status');
select chain_test.latch();
select ok(
    quarantine.chain_status(null, fixture.caller()) @> '{"status": "breached", "passing": false}', 'or the worst of all'
);
select throws_ok($$select quarantine.chain_status('nothing', fixture.caller())$$, 'LC001', null, 'no other family');
select throws_ok(format('select quarantine.chain_status(null, %L)', :'reader'), 'LZ002', null, 'it needs audit');

select * from finish();
