select plan(4);

create function pg_temp.upload(p_person text, p_declared jsonb, p_content text default 'hello') returns jsonb
language sql as $$
    select jsonb_build_object(
        'object_key', quarantine._object_key(), 'size_bytes', 5, 'sha256', fixture.digest(p_content),
        'declared', p_declared, 'caller', fixture.caller(p_person)
    )
$$;

select chain.set_policy('{"max_batch_events": 2}');
select results_eq(
    $$select outcome, file ->> 'name', file ->> 'uploaded_by' from quarantine.register_batch(jsonb_build_array(
        pg_temp.upload('ann', '{"name": "z", "idempotency_key": "2"}'),
        pg_temp.upload('bob', '{"name": "y", "size": "6"}'),
        pg_temp.upload('ann', '{"name": "again", "idempotency_key": "2"}'),
        pg_temp.upload('cy', '{"name": "x", "idempotency_key": "1"}')
    ))$$,
    $$values ('created', 'z', 'ann'), ('size_mismatch', 'y', 'bob'), ('replayed', 'z', 'ann'), ('created', 'x', 'cy')$$,
    'each upload gets its own answer, in order'
);
select bag_eq(
    $$select payload ->> 'resource' as id, payload ->> 'actor' from fixture.events
    where payload ->> 'type' ~ '^file'$$,
    $$select 'file/' || id, uploaded_by from quarantine.files$$,
    'and each new file its own event'
);
select throws_ok(
    $$select quarantine.register_batch(jsonb_build_array(
        pg_temp.upload('ann', '{}'), pg_temp.upload('ann', '{"idempotency_key": "2"}', 'other')
    ))$$,
    'LZ014', null, 'one refusal refuses the batch'
);
select is_empty($$select quarantine.register_batch('[]')$$, 'an empty batch does nothing');

select * from finish();
