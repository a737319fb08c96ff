select plan(9);

select chain_test.install();
select chain_test.append_anchor(chain_test.next_manifest());
select chain_test.lease('family') as token \gset

select ok(not chain_test.confirm(:'token', 1), 'an anchor must be in the store first');
select chain.anchor_submit(chain_test.instance(), 1, 'written', 'v1');
select ok(
    not chain.anchor_confirm(:'token', 1, manifest_hash, jws, 'v2'), 'the whole fingerprint must match'
) from chain.anchors;
select ok(not chain_test.confirm(chain_test.lease('tail', 0), 1), 'a shard''s token will not do');
select is((select state from chain.epochs where family = 'audit'), 'installing', 'so far the epoch waits');
select ok(chain_test.confirm(:'token', 1), 'the genesis is confirmed');
select is((select state from chain.epochs where family = 'audit'), 'active', 'which activates it');

update chain.policy set idle_anchor_interval = '0';
select chain_test.emit() from generate_series(2, 3);
select ok(not chain_test.confirm(:'token', 3), 'anchors are confirmed in order');
select ok(chain_test.confirm(:'token', 2) and chain_test.confirm(:'token', 3), 'one after the other');
select ok(not chain_test.confirm(:'token', 2), 'and trust never moves back');

select * from finish();
