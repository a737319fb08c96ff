select plan(7);

select chain_test.healthy();
select chain_test.latch() as incident \gset

select is(chain_test.latch(), :incident::bigint, 'one incident is open per scope, kind and loop');
select isnt(chain_test.latch('scrub'), :incident::bigint, 'another loop has its own');
select is(
    (select count(*) from chain.staged where payload ->> 'type' = 'chain.breached'), 2::bigint, 'each is announced once'
);
select chain_test.verify('tail'), chain_test.verify('scrub'), chain_test.run_job('full');
select is(chain_test.status(), 'breached', 'clean passes clear nothing');

select chain_test.lease('tail', 0) as token \gset
select is(chain.incident_latch(:'token', 'tail', 'wrong_link', '', 1, 1), null, 'a token is for its own shard');
select throws_ok(
    format($$select chain.incident_latch(%L, 'tail', 'odd', '', 1, 0)$$, :'token'),
    '23514', null, 'kinds are a closed list'
);
select chain.incident_latch(:'token', 'tail', 'wrong_link', repeat('x', 9000), 1, 0);
select is((select max(length(evidence)) from chain.incident_evidence), 2000, 'evidence is bounded');

select * from finish();
