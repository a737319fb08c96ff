select plan(1);

select chain_test.aged();
set session_replication_role = replica;
delete from chain.events where seq = 2;
reset session_replication_role;

select throws_ok($$select chain.archive('audit', 1, 0)$$, 'LC010', null, 'a gap is not carried into the archive');

select * from finish();
