select plan(7);

select chain_test.healthy();
select chain_test.instance() as old \gset
select throws_ok($$select chain.succeed(1, 'The backup is too old', '{}')$$, 'LC016', null, 'it takes an incident');

select chain_test.latch(), chain.log('audit', chain_test.numbered(4));
select chain.succeed(1, 'The backup is too old', jsonb_build_object(:'old', '{"seq": 2, "hash": "ab"}'::jsonb));
select is(chain_test.status(), 'unknown', 'the successor waits for its genesis');
select is(
    chain_test.next_manifest()::jsonb #> array['succeeds', 'instances', :'old'], '{"seq": 2, "hash": "ab"}',
    'which names the last good anchor'
);
select throws_ok($$select chain.succeed(1, 'The backup is too old', '{}')$$, 'LC016', null, 'once');

select chain_test.emit();
select chain.anchor_confirm(chain_test.lease('family'), seq, manifest_hash, jws, null) from chain.anchors
where instance_id = chain_test.instance();
select chain_test.drain();
select is(
    (select instance_id from chain.events where event_id = chain_test.id(4)), chain_test.instance(),
    'staged events carry over'
);
select is(jsonb_array_length(chain._search('audit', 'default', '{}', null, null) -> 'items'), 4, 'old ones are read');
select is(
    chain_test.refusal($$select chain.attest('audit', chain_test.id(1))$$), 'LC010 {"cause": "sealed"}',
    'but not attested'
);

select * from finish();
