select plan(5);

select array_agg(fixture.upload()) as ids from generate_series(1, 6) \gset
create function pg_temp.claimed(p_mib int[], p_slots int, p_large_slots int, p_ahead int) returns int[]
language sql as $$
    update quarantine.files
    set claim_token = null, claimed_by = null, claimed_at = null, attempts = 0, due_at = queued_at,
        size_bytes = p_mib[(select count(*) from quarantine.files as older where older.id <= files.id)] << 20;
    select array_agg(size_bytes >> 20) from quarantine.claim('w', p_slots, false, p_large_slots, p_ahead);
$$;

select is(pg_temp.claimed('{1, 1, 1, 1, 1, 1}', 2, 2, 3), '{1, 1, 1, 1, 1}', 'a worker may claim ahead of its slots');
select is(pg_temp.claimed('{9, 8, 3, 1, 1, 1}', 2, 2, 9), '{9, 8, 3, 1}', 'but only 4 MiB');
select is(pg_temp.claimed('{50, 60, 70, 2, 1, 1}', 4, 2, 1), '{50, 60, 2, 1}', 'large files get only their slots');
select is(pg_temp.claimed('{50, 60, 70, 80, 90, 1}', 1, 0, 0), '{1}', 'with none free, small files pass them');

select quarantine.defer(id, claim_token, generation, 'unstarted') from quarantine.files where claim_token is not null;
select is_empty(
    'select id from quarantine.files where (due_at, attempts) <> (queued_at, 0)',
    'an unstarted file keeps its place and its attempt'
);

select * from finish();
