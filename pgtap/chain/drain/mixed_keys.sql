select plan(2);

select chain_test.start();
select chain.log('audit', chain_test.event(more))
from generate_series(1, 3), unnest(array[
    '{}', '{"data": {}}', '{"data": {"bb": 1.50, "a": null}}', '{"data": {"c": [{"bb": 1, "a": 2}], "bb": true}}'
]::jsonb[]) as more;
select chain.log('audit', chain_test.event('{"data": {"a": 1, "late": 2}}'));
select chain.log('audit', chain_test.event('{"occurred_at": "2026-01-01T12:00:00Z", "data": {"a": 1}}'));
select is(chain_test.drain(), 14::bigint, 'one batch takes events whose keys differ');

select is_empty($$
    select payload from chain.events
    where event_hash <> chain._event_hash(
        instance_id, family, epoch, shard, seq, source, tenant, submitter, event_id, received_at, previous_hash,
        chain.canonical(payload)
    )
$$, 'and hashes each as it would alone');

select * from finish();
