select plan(3);

select chain_test.healthy();

select is(array_agg(anchor ->> 'kind'), '{genesis, periodic_tip}', 'anchors come in order')
from chain.read_anchors(chain_test.instance(), 1, 10) as anchor;
select is(array_agg(anchor ->> 'seq'), '{1}', 'up to the limit')
from chain.read_anchors(chain_test.instance(), 1, 1) as anchor;
select is(
    (select anchor #>> '{chained, 0, hash}' from chain.read_anchors(chain_test.instance(), 2, 1) as anchor),
    (select encode(event_hash, 'hex') from chain.events where family = 'audit' and seq = 3),
    'each comes with the hash that the chain has at its tip'
);

select * from finish();
