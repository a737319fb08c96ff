select plan(5);

create function pg_temp.nested(p_depth int) returns jsonb language sql as $$
    select chain_test.event((repeat('{"data": ', p_depth) || '1' || repeat('}', p_depth))::jsonb);
$$;
create function pg_temp.sized(p_bytes int) returns jsonb language sql as $$
    select chain_test.event(jsonb_build_object('data', jsonb_build_object(
        'x', repeat('x', p_bytes - octet_length(chain_test.event('{"data": {"x": ""}}')::text))
    )));
$$;

select lives_ok($$select chain.log('audit', pg_temp.nested(32))$$, '32 levels');
select throws_ok($$select chain.log('audit', pg_temp.nested(33))$$, 'LC003', 'the event nests deeper than 32 levels');
select lives_ok($$select chain.log('audit', pg_temp.sized(65536))$$, '64 KiB');
select throws_ok($$select chain.log('audit', pg_temp.sized(65537))$$, 'LC004', 'the event is larger than 65536 bytes');

select chain.set_policy('{"max_batch_events": 2}');
select throws_ok(
    $$select chain.log_batch('audit', jsonb_agg(chain_test.event())) from generate_series(1, 3)$$,
    'LC004', 'a batch holds at most 2 events'
);

select * from finish();
