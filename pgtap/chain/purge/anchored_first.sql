select plan(7);

select chain_test.aged(), chain.archive('audit', 1, 0), chain.propose_boundaries();
select is(chain.purge('audit', 1, 0), 0::bigint, 'a proposal alone removes nothing');
select chain_test.anchor(), chain_test.anchor();
select is_empty($$select from chain.anchors where kind = 'purge_boundary'$$, 'an emitter signs no purge unasked');

select chain_test.anchor_purge();
select chain.place_hold('audit', 'Placed at the last moment') as hold \gset
select is(chain.purge('audit', 1, 0), 0::bigint, 'a hold that came after the anchor still holds');
select chain.release_hold(:'hold'), chain.set_retention('audit', '{"purge_after": null}');
select is(chain.purge('audit', 1, 0), 0::bigint, 'and so does a change of mind');

select chain.set_retention('audit', '{"purge_after": "0"}');
select is(chain.purge('audit', 1, 0), 3::bigint, 'behind a confirmed boundary the rows go');
select ok((select purged_hash = hash from chain.heads where family = 'audit'), 'and leave their last hash');
select chain.propose_boundaries();
select is_empty($$select from chain.proposed_boundaries where kind = 'purge_boundary'$$, 'it is proposed once');

select * from finish();
