select plan(2);

select chain_test.healthy();
update chain.policy set anchor_interval = '30 seconds';
select chain_test.lease('family');
-- What a clock leaves behind that ran an hour ahead.
set session_replication_role = replica;
update chain.anchors set issued_at = issued_at + interval '1 hour';
update chain.checkpoints
set acquired_at = acquired_at + interval '1 hour', leased_until = leased_until + interval '1 hour';
reset session_replication_role;

select isnt(chain_test.next_manifest(), null, 'an anchor from the future does not stop anchoring');
select isnt(chain_test.lease('family'), null, 'nor does a lease from the future stop verifying');

select * from finish();
