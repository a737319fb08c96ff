select plan(4);

select chain.register_remote_family('app', family) from unnest('{audit, acess}'::text[]) as family;
select chain.remote_adopt('app', 'audit', jsonb_build_object('instance_id', chain_test.id(1)));

select lives_ok($$select chain.unregister_remote_family('app', 'acess')$$, 'a mistyped family can be taken back');
select throws_ok($$select chain.unregister_remote_family('app', 'audit')$$, 'LC007', null, 'one that was seen cannot');

insert into chain.incidents (instance_id, kind, loop, evidence) values (chain_test.id(1), 'rollback', 'family', 'x');
prepare succeed as select chain.succeed(1, 'looked into it', '{}');
select throws_like('succeed', '%no successor%', 'the instance that the application still uses is not sealed');
select chain.remote_adopt('app', 'audit', jsonb_build_object('instance_id', chain_test.id(2)));
select lives_ok('succeed', 'until the application has replaced it');

select * from finish();
