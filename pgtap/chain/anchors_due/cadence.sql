select plan(6);

select chain_test.healthy();
select is(chain_test.next_manifest(), null, 'an idle chain waits for the idle interval');

select chain.append('audit', chain_test.event());
select is(chain_test.next_manifest()::jsonb #>> '{tips, 0, seq}', '4', 'new events bring the anchor forward');
update chain.policy set anchor_interval = '30 seconds';
select is(chain_test.next_manifest(), null, 'but not to less than the interval');

update chain.policy set anchor_interval = '0';
begin;
update chain.heads set hash = sha256('forged') where family = 'audit';
select chain_test.next_manifest() is null as withheld \gset
rollback;
select ok(:'withheld', 'a head that is not its row is not signed');

select chain_test.anchor();
update chain.policy set idle_anchor_interval = '0';
select isnt(chain_test.next_manifest(), null, 'an idle chain is anchored in the end');
select chain_test.latch();
select is(chain_test.next_manifest(), null, 'a breached one is not');

select * from finish();
