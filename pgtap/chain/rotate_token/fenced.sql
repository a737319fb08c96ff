select plan(5);

select chain_test.healthy();
select recovery_token as old from chain.instances where family = 'audit' \gset
select chain.append('audit', chain_test.event());
select chain_test.append_anchor(chain_test.next_manifest());
select chain.anchor_submit(chain_test.instance(), 3, 'occupied');

select throws_ok(
    $$select chain.rotate_token('audit', gen_random_uuid(), 'A leaked credential')$$, 'LC007', null, 'it is fenced'
);
select chain.rotate_token('audit', :'old', 'A leaked credential') as new \gset
select is(chain.rotate_token('audit', :'old', 'A leaked credential'), :'new'::uuid, 'and idempotent');
select is((select count(*) from chain.token_rotation_list), 1::bigint, 'and journalled once');
select ok(
    chain_test.next_manifest()::jsonb @> jsonb_build_object('seq', 3, 'recovery_token_sha256', chain._digest(:'new')),
    'an anchor whose place was taken is signed afresh'
);
select is((select outcome from chain.anchor_attempts where seq = 3), 'occupied', 'and its attempt is kept');

select * from finish();
