select plan(6);

select is(chain_test.faulty_path(chain_test.event('{"data": {"n": 9007199254740992}}')), '/data/n', '2^53');
select is(chain_test.faulty_path(chain_test.event('{"data": {"n": -9007199254740992}}')), '/data/n', '-2^53');
select is(
    chain_test.faulty_path(chain_test.event('{"data": {"a/b": [0.1, {"n": 0.10000000000000001}]}}')),
    '/data/a~1b/1/n', 'digits that a double drops, by their path'
);
select is(chain_test.faulty_path(chain_test.event('{"data": {"n": 1e-400}}')), '/data/n', 'too small for a double');
select is(chain_test.faulty_path(chain_test.event('{"data": {"n": 1e400}}')), '/data/n', 'too large for one');
select lives_ok(
    $$select chain.log('audit', chain_test.event(
        '{"data": {"n": [9007199254740991, -9007199254740991, 0.30000000000000004, 1.50, 5e-324, 0]}}'
    ))$$,
    'what a double holds exactly is taken'
);

select * from finish();
