select plan(7);

select is_empty($$
    select table_name, column_name from information_schema.columns
    join information_schema.views using (table_schema, table_name)
    where table_schema = 'chain' and column_name = 'token'
$$, 'no view shows a lease token');

select chain_test.login('lazaretto_verifier') as verifier, chain_test.login('lazaretto_emitter') as emitter,
    chain_test.login('lazaretto_verifier, lazaretto_emitter') as two_hats \gset

select chain_test.become(:'verifier');
select lives_ok('select chain.refuse_emitting_verifier()', 'a verifier may start');
select throws_ok($$select chain.anchor_append('{}', '', '')$$, '42501', null, 'but cannot emit');
select throws_ok('select * from chain.incident_evidence', '42501', null, 'or read evidence back');
select throws_ok($$select chain.incident_resolve(1, '', '')$$, '42501', null, 'or resolve');

select chain_test.become(:'emitter');
select throws_ok(
    'select chain.anchor_confirm(null, 1, null, null, null)', '42501', null, 'an emitter cannot confirm'
);

select chain_test.become(:'two_hats');
select throws_ok('select chain.refuse_emitting_verifier()', 'LC017', null, 'a login with both roles may not start');

select * from finish();
