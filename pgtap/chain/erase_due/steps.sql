select plan(10);

select chain_test.healthy();
select chain_test.request_erasure(2);
select is(chain.erase_due(), 0, 'a request alone erases nothing');
select is_empty(
    $$select from chain.anchors_due(true) where next_manifest::jsonb ->> 'kind' = 'erasure'$$,
    'an emitter signs no erasure unasked'
);
select chain_test.append_anchor(next_manifest) from chain.anchors_due(false, true) where family = 'audit';
select is(chain.erase_due(), 0, 'nor does a signature that is not confirmed');
select throws_ok($$update chain.events set payload = '{}' where family = 'audit' and seq = 2$$, 'LC014');

select chain.anchor_submit(instance_id, seq, 'written') from chain.anchors where submitted_at is null;
select chain.place_hold('audit', 'Placed at the last moment') as hold \gset
select chain_test.confirm_due();
select is(chain.erase_due(), 0, 'a hold that came after the anchor still holds');
select chain.release_hold(:'hold');
select is(chain.erase_due(), 1, 'behind a confirmed anchor the event goes');

select results_eq(
    $$select formula_version, payload, actor from chain.events where family = 'audit' and seq = 2$$,
    $$values (0, '{}'::jsonb, null::text collate "C")$$, 'and leaves a stub'
);
select is(jsonb_array_length(chain._search('audit', 'default', '{}', null, null) -> 'items'), 2, 'no search shows it');
select is(
    (select record from chain.read_erasures(chain_test.instance(), 1, 0, '{2}')),
    (select chain.read_erasure(decode(manifest ->> 'erasure_sha256', 'hex')) from chain.anchors where kind = 'erasure'),
    'the verifier finds its record by the position and by the digest'
);
select results_eq(
    'select events_waiting, events_erased from chain.erasure_list', 'values (0::bigint, 1::bigint)', 'it is done'
);

select * from finish();
