select plan(6);

select chain.register_family('door', 2, '1 year', '{"type": "text", "badge": "text"}', '{badge}', '{door.}');

select lives_ok($$select chain.log('door', '{"type": "door.opened", "badge": "7"}')$$, 'a new family takes events');
select is(chain_test.faulty_path('{"type": "gate.opened", "badge": "7"}', 'door'), '/type', 'of its own types');
select is(chain_test.faulty_path('{"type": "door.opened"}', 'door'), '/badge', 'with its own fields');
select throws_ok($$select chain.register_family('door')$$, 'LC007', null, 'a name is used once');
select throws_ok(
    $$select chain.register_family('x', p_fields => '{"actor": "list"}')$$, 'LC007', null, 'rules are checked'
);

select chain.begin_genesis(), chain.begin_genesis();
select is((select count(*) from chain.heads where family = 'door'), 2::bigint, 'it gets its heads once');

select * from finish();
