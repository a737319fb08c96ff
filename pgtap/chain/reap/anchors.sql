select plan(4);

select chain_test.healthy();
select chain.append('audit', chain_test.event()), chain_test.anchor() from generate_series(1, 2);
select chain.rotate_token('audit', recovery_token, 'A credential leaked') from chain._instance('audit');
select chain.append('audit', chain_test.event()), chain_test.anchor() from generate_series(1, 3);
prepare kept as select array_agg(seq order by seq) from chain.anchors where family = 'audit';

select chain.reap();
select results_eq('kept', $$values ('{1, 2, 3, 4, 5, 6, 7}'::bigint[])$$, 'young anchors keep their rows');
select chain._prune_anchors('infinity');
select results_eq(
    'kept', $$values ('{1, 4, 7}'::bigint[])$$, 'of old ones, the genesis, the last of a token and the trusted one do'
);
select is((select count(*) from chain.anchor_attempts), 3::bigint, 'attempts go with their anchor');
select is(
    chain.read_hashes(chain_test.instance(), '[{"epoch": 1, "shard": 0, "seq": 2}]') #>> '{0, hash}',
    (select encode(event_hash, 'hex') from chain.events where family = 'audit' and seq = 2),
    'the tips of a pruned anchor can still be compared with the chain'
);

select * from finish();
