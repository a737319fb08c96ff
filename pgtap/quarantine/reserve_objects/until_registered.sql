select plan(5);

create function pg_temp.register(p_key text, p_declared jsonb default '{}') returns text
language sql as $$
    select outcome from quarantine.register_batch(jsonb_build_array(jsonb_build_object(
        'object_key', p_key, 'size_bytes', 5, 'sha256', fixture.digest('hello'), 'declared', p_declared,
        'caller', fixture.caller(), 'reserved', true
    )))
$$;

select (fixture.row(fixture.upload())).object_key as taken \gset
select quarantine._object_key() as kept, quarantine._object_key() as copy, quarantine._object_key() as late \gset
select quarantine.reserve_objects(to_jsonb(array[:'taken', :'kept', :'copy', :'late']));
select set_eq('select object_key from quarantine.deletions', array[:'kept', :'copy', :'late'], 'but not a file''s key');
select is_empty('select quarantine.claim_deletions()', 'nothing goes while its registration may be on its way');

select pg_temp.register(:'kept', '{"idempotency_key": "a"}');
select is(pg_temp.register(:'copy', '{"idempotency_key": "a"}'), 'replayed');
update quarantine.deletions set due_at = now();
select set_eq('select quarantine.claim_deletions()', array[:'copy', :'late'], 'only a file''s object is kept');
select throws_ok(format('select pg_temp.register(%L)', :'late'), '40001', null, 'a removed object is not acknowledged');

select * from finish();
