select plan(8);

update chain.installation set manifest_version = 1;
select chain_test.aged(), chain.archive('audit', 1, 0), chain_test.anchor_purge();
select chain.purge('audit', 1, 0, 1);
select recovery_token as old_token from chain._instance('audit') \gset

select is_empty($$select from chain.anchors where manifest ? 'trees'$$, 'until the switch, manifests are as they were');
select is(chain.export_header('audit') ->> 'format', 'lazaretto.export.v1', 'and so are exports');
select throws_ok($$select chain.export_tenant('audit', 'default')$$, 'LC018');

select is(array[chain.enable_proofs(), chain.enable_proofs()], '{true, false}', 'it happens once');
select isnt((chain._instance('audit')).recovery_token, :'old_token', 'and replaces the token');
select is(chain.purge('audit', 1, 0), 0::bigint, 'a purge waits for the first trees');
select is(
    chain_test.next_manifest()::jsonb #>> '{trees, starts, 0, seq}', '1', 'which say what was purged before them'
);
select chain_test.anchor(), chain.purge('audit', 1, 0);
select is((select count(*) from chain.export_purged('audit')), 2::bigint, 'the other leaves outlive their purge');

select * from finish();
