select plan(5);

select chain_test.healthy();
select chain_test.key() as old, '{"kty": "EC", "crv": "P-256", "x": "new", "y": "new"}' as jwk \gset

select throws_ok(format('select chain.rotate_key(%L, %L)', 'other', :'jwk'), 'LC007', null, 'only the current key can');
select chain.rotate_key(:'old', :'jwk', jsonb_build_object(chain_test.instance(), 9)) as transition \gset
select is(:'transition'::jsonb ->> 'to', chain.register_key(:'jwk'), 'the new key is now the current one');
select is(
    :'transition'::jsonb -> 'last_anchors' ->> chain_test.instance()::text, '9',
    'the old key covers anchors in the store that the database does not know'
);
select is(chain.rotate_key(:'old', :'jwk'), :'transition', 'repeating it gives the same transition');
select throws_ok('select chain_test.key()', 'LC007', null, 'the old key is refused from now on');

select * from finish();
