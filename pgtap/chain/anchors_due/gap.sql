select plan(2);

select chain_test.start();
select chain.append('audit', chain_test.event()) from generate_series(1, 3);
set session_replication_role = replica;
delete from chain.events where family = 'audit' and seq = 2;

select is(chain_test.next_manifest(), null, 'trees with a row missing are not offered for a signature');
select is_empty('select from chain.leaves', 'and nothing is kept of them');

select * from finish();
