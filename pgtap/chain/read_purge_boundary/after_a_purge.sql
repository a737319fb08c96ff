select plan(2);

select chain_test.aged();
select encode(event_hash, 'hex') as hash from chain.events where family = 'audit' and seq = 2 \gset
select chain.archive('audit', 1, 0), chain_test.anchor_purge();

select is_empty('select chain.read_purge_boundary(chain_test.instance(), 1, 0)', 'a whole shard has no boundary');
select chain.purge('audit', 1, 0, 2);
select results_eq(
    'select * from chain.read_purge_boundary(chain_test.instance(), 1, 0)', format('values (2::bigint, %L)', :'hash'),
    'a purge leaves the seq and hash of the last row that it removed'
);

select * from finish();
