select plan(6);

select fixture.upload() as file \gset
select fixture.claim(:'file') as lapsed \gset
select fixture.claim(:'file') as latest \gset
select fixture.row(:'file')::text as before \gset

select is(
    (quarantine.settle(:'lapsed' || fixture.facts())).outcome, 'stale', 'a claim that was taken over settles nothing'
);
select is(
    quarantine.defer(:'file', (:'lapsed'::jsonb ->> 'token')::uuid, 1, 'outage'), 'stale', 'and defers nothing'
);
select is(
    (quarantine.settle(:'latest' || fixture.facts('{"generation": 2, "missing": true}'))).outcome,
    'stale', 'nor does another generation'
);
select is(fixture.row(:'file')::text, :'before', 'the row is unchanged');
select is(fixture.story(:'file'), 'uploaded', 'nothing is staged');
select is_empty('select from quarantine.deletions', 'and nothing is to be deleted');

select * from finish();
