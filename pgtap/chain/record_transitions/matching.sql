select plan(1);

select chain_test.start();
select chain_test.jws(
    chain.rotate_key(chain_test.key(), '{"kty": "EC", "crv": "P-256", "x": "new", "y": "y"}')
) as signed \gset
select chain.record_transitions(array[chain_test.jws('{}'), :'signed']);

select is(chain._transitions(), array[:'signed'], 'only a transition that the database asked for is kept');

select * from finish();
