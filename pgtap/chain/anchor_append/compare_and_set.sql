select plan(9);

select chain_test.install();
select chain_test.next_manifest() as first \gset
select chain_test.next_manifest() as rival \gset

select ok(chain_test.append_anchor(:'first'), 'the first emitter wins');
select ok(chain_test.append_anchor(:'first'), 'and may repeat itself');
select ok(not chain_test.append_anchor(:'rival'), 'the second loses');
select is(chain_test.next_manifest(), null, 'nothing more is signed while an anchor awaits the store');

select chain.anchor_submit(chain_test.instance(), 1, 'unreachable');
select is(
    (select newest_jws from chain.anchors_due() where family = 'audit'), chain_test.jws(:'first'), 'it is retried'
);
select chain.anchor_submit(chain_test.instance(), 1, 'written');
select chain_test.confirm(chain_test.lease('family'), 1);
select chain.append('audit', chain_test.event());
select chain_test.next_manifest() as second \gset

select throws_ok(
    format('select chain_test.append_anchor(%L)', replace(:'second', '"seq":1', '"seq":5')),
    'LC007', 'the manifest has tips that are not in the chain'
);
select throws_ok(
    format('select chain.anchor_append(%L, %L, chain_test.key())', :'second', chain_test.jws(:'first')),
    'LC007', 'the manifest is not what the JWS signs'
);
select throws_ok(
    $$select chain.register_key('{"kty": "EC", "crv": "P-256", "x": "other", "y": "y"}')$$,
    'LC007', null, 'one key signs'
);
update chain.instances set recovery_token = gen_random_uuid();
select ok(not chain_test.append_anchor(:'second'), 'a manifest under an old recovery token loses');

select * from finish();
