select plan(1);

select quarantine.delete(fixture.file('clean'));

create function pg_temp.next_try() returns int
language sql as $$
    update quarantine.deletions set due_at = now();
    select quarantine.claim_deletions();
    select extract(epoch from due_at - now())::int from quarantine.deletions;
$$;

select is(
    array(select pg_temp.next_try() from generate_series(1, 9)), '{10, 20, 40, 80, 160, 320, 640, 1280, 1280}',
    'a removal that keeps failing is tried less and less often, and never given up'
);

select * from finish();
