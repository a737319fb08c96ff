select plan(6);

select chain_test.start();
select chain.log_batch('audit', jsonb_agg(chain_test.numbered(number))) from generate_series(1, 5) as number;
select chain_test.drain();
select chain_test.next_manifest() as aimed \gset
select chain.append('audit', chain_test.event());

select is(chain_test.next_manifest()::jsonb #>> '{tips, 0, seq}', '5', 'the trees keep the tips at which they aimed');
select throws_ok(
    $$select chain_test.append_anchor(chain.canonical(chain._manifest(instances, chain._tips(epochs), now())))
    from chain.instances join chain.epochs using (instance_id, family) where family = 'audit'$$,
    'LC007', 'the manifest has tips at which its trees do not end'
);
update chain.epochs set state = 'closing' where family = 'audit';
select is(chain_test.next_manifest()::jsonb ->> 'kind', 'periodic_tip', 'a closure waits for those trees');
select chain_test.anchor();
select is(chain_test.next_manifest()::jsonb ->> 'kind', 'epoch_closure', 'and comes next');

select is(
    chain.read_trees(chain_test.instance(), 2) #>> '{default, size}', '5', 'the trees of an earlier anchor can be read'
);
select ok(
    strpos(:'aimed', chain.anchor_token(chain_test.instance(), 2)::text) = 0, 'a manifest does not disclose the token'
);

select * from finish();
