select plan(8);

select quarantine.set_policy('{"recheck_after": "0,7 days"}');
select fixture.file('skipped') as file \gset
select quarantine.override(:'file', 'checked by hand'), fixture.worker('{"definitions": "8"}');
select fixture.row(:'file')::text as before \gset
create function pg_temp.recheck(p_facts jsonb, p_meanwhile text default 'select') returns text language plpgsql as $$
declare
    v_claim jsonb;
begin
    update quarantine.rechecks set due_at = now(), definitions = '7', definitions_at = '2020-01-01';
    v_claim := (select to_jsonb(claimed) from quarantine.claim('w') as claimed);
    execute p_meanwhile;
    return (quarantine.settle(v_claim || fixture.facts(p_facts))).outcome;
end;
$$;

select is(pg_temp.recheck('{"signature": "Heuristics.Limits.Exceeded.MaxFiles"}'), 'unchanged', 'a limit');
select is(pg_temp.recheck('{"answer": "broken"}'), 'deferred', 'a broken scan');
select ok(attempts = 1 and due_at < now() + interval '1 hour', 'which is tried again soon') from quarantine.rechecks;
select is(pg_temp.recheck('{"signature": "Bad", "size_bytes": 4}'), 'deferred', 'a detection in other bytes');
select is(fixture.row(:'file')::text, :'before', 'none of them changes the file');

select is(
    pg_temp.recheck('{"signature": "Bad"}', 'update quarantine.files set generation = 2'),
    'stale', 'another generation fences the recheck off'
);
update quarantine.files set generation = 1;
select is(pg_temp.recheck('{"signature": "Bad"}'), 'infected', 'a detection quarantines the file');
select is((fixture.row(:'file')).overridden_at, null, 'in spite of its override');

select * from finish();
