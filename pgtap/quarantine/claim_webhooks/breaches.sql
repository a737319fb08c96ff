select plan(5);

select chain_test.healthy(), chain_test.latch('tail');
select feed_test.webhook(null) as id \gset

select feed_test.claim() as claim \gset
select is(
    (:'claim'::jsonb #> '{events, 0, data}') - 'instance_id',
    '{"incident_id": 1, "family": "audit", "kind": "wrong_hash", "loop": "tail", "epoch": 1, "shard": 0}',
    'an open incident is told without its evidence, though the family files is not even active'
);
select is(:'claim'::jsonb #>> '{events, 0, type}', 'chain.breached');
select feed_test.finish(:'claim', 1);
select is(feed_test.claim(), null, 'once');

select chain_test.latch('scrub');
select is(jsonb_path_query_array(feed_test.claim(), '$.events[*].data.loop'), '["scrub"]', 'and so is the next');

select quarantine.replay_webhook(:'id', 'start');
select is(feed_test.claim() #> '{events, 0}', :'claim'::jsonb #> '{events, 0}', 'a replay has the same id');

select * from finish();
