select plan(3);

select (quarantine.begin_upload(5, '{}', null, fixture.caller())).file_id as file \gset
select object_key as part from quarantine.reserve_part(:'file', 0, fixture.caller()) \gset
select quarantine.add_part(:'file', 0, :'part', 5, fixture.digest('hello'), fixture.caller());
create function pg_temp.facts(p_answer text) returns jsonb language sql as $$
    select jsonb_build_object('part_digests', fixture.digest('hello'), 'answer', p_answer)
$$;

select fixture.claim(:'file') as claim \gset
select quarantine.defer(:'file', (:'claim'::jsonb ->> 'token')::uuid, 1, 'outage');
select set_eq(
    'select quarantine.claim_deletions()', array[:'claim'::jsonb ->> 'object_key'],
    'what a deferred pass may have assembled is removed at once'
);

select fixture.pass(:'file', pg_temp.facts('broken'));
select (fixture.row(:'file')).object_key as assembled \gset
select set_eq(
    'select quarantine.claim_deletions()', array[:'part'], 'one whole read replaces the parts, scanned or not'
);
select is(fixture.claim(:'file') ->> 'object_key', :'assembled', 'so later passes write no copy');

select * from finish();
