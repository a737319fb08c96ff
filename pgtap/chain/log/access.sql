select plan(6);

select $${
    "actor": "alex", "purpose_code": "eligibility", "data_elements": ["wages"], "action": "read",
    "resource": "return/9", "originating_system": "intake", "outcome": "allowed", "address": "192.0.2.7"
}$$::jsonb as access \gset

select is(chain_test.faulty_path(:'access'::jsonb || '{"data": {}}', 'access'), '/data', 'the key set is closed');
select is(chain_test.faulty_path(:'access'::jsonb - 'purpose_code', 'access'), '/purpose_code', 'a purpose is needed');
select is(chain_test.faulty_path(:'access'::jsonb || '{"data_elements": []}', 'access'), '/data_elements', 'and data');
select is(
    chain_test.faulty_path(:'access'::jsonb || '{"data_elements": ["wages", 1]}', 'access'),
    '/data_elements', 'named by strings'
);
select isnt(chain.log('access', :'access'), null, 'a whole record is taken');
select throws_ok(
    $$update chain.families set retention_floor = '6 years' where family = 'access'$$, 'LC014', null, 'the floor holds'
);

select * from finish();
