select plan(6);

select fixture.upload() as file \gset
create function pg_temp.defer(p_file uuid, p_cause text) returns interval language sql as $$
    select quarantine.defer(p_file, (claim ->> 'token')::uuid, 1, p_cause) from fixture.claim(p_file) as claim;
    select due_at - now() from quarantine.files where id = p_file;
$$;

select is(pg_temp.defer(:'file', 'shutdown'), interval '0', 'a file handed back is due at once');
select is_empty(format($$
    select n from generate_series(0, 20) as n, pg_temp.defer(case when n >= 0 then %L::uuid end, 'outage') as wait
    where extract(epoch from wait) not between least(2 ^ n, 300) / 2 and least(2 ^ n, 300)
$$, :'file'), 'retries after an outage double up to the cap');
select is((fixture.row(:'file')).attempts, 0, 'and neither costs an attempt');

select fixture.worker('{"engine": null}'), fixture.worker();
select ok((fixture.row(:'file')).due_at <= now(), 'the end of the outage ends the back-off');

select pg_temp.defer(:'file', 'fault');
select is((fixture.row(:'file')).attempts, 1, 'a fault costs one');
select is(fixture.story(:'file'), 'uploaded', 'none of it is an event');

select * from finish();
