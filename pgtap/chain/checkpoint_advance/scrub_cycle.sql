select plan(10);

select chain_test.start();
select chain.append('audit', chain_test.numbered(number)) from generate_series(1, 3) as number;
create function pg_temp.advance(p_token uuid, p_seq int, p_hash_of int) returns boolean language sql as $$
    select chain.checkpoint_advance(p_token, p_seq, event_hash) from chain.events where seq = p_hash_of;
$$;

select chain_test.lease('scrub', 0) as token \gset
select ok(pg_temp.advance(:'token', 2, 2), 'a cursor moves forward');
select ok(not pg_temp.advance(:'token', 1, 1), 'never back');
select ok(not pg_temp.advance(:'token', 2, 1), 'nor sideways');

select chain.run_record(:'token', 'ok'), chain.append('audit', chain_test.numbered(4));
select chain_test.lease('scrub', 0) as token \gset
select results_eq(
    $$select cursor_seq, target_seq from chain.checkpoints where loop = 'scrub'$$, 'values (2::bigint, 3::bigint)',
    'a scrub resumes, with the target that it had'
);
select ok(not pg_temp.advance(:'token', 4, 4), 'which it cannot pass');
select ok(not pg_temp.advance(:'token', 3, 2), 'or reach with another hash');
select is((select scrub_at from chain.shard_status where family = 'audit'), null, 'so far no cycle has ended');
select pg_temp.advance(:'token', 3, 3), chain.run_record(:'token', 'ok');
select isnt((select scrub_at from chain.shard_status where family = 'audit'), null, 'now one has');

select is_empty(
    $$select chain.checkpoint_acquire(chain_test.instance(), 'scrub', 'test', '1 minute', 1, 0, sha256(''), 2)$$,
    'the next does not start on an old view of the cursor'
);
select chain_test.lease('scrub', 0);
select results_eq(
    $$select cursor_seq, target_seq from chain.checkpoints where loop = 'scrub'$$, 'values (0::bigint, 4::bigint)',
    'but on the current one it does'
);

select * from finish();
