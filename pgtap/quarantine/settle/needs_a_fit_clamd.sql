select plan(6);

select fixture.upload() as file \gset

select is(fixture.pass(:'file', '{"definitions": null}'), 'deferred outage', 'no version, no verdict');
select is(fixture.pass(:'file', '{"definitions_at": "2020-01-01"}'), 'deferred outage', 'nor from old definitions');
select is(fixture.pass(:'file', '{"answer": "unscanned"}'), 'deferred outage', 'nor by not scanning');
select throws_ok(
    format($$select fixture.pass(%L, '{"answer": "fine"}')$$, :'file'), 'LZ902', null, 'nor by other words'
);

select fixture.claim(:'file') as claim \gset
select fixture.worker('{"failed_probes": ["EICAR"]}');
select is((quarantine.settle(:'claim' || fixture.facts())).outcome, 'deferred', 'nor from a clamd since found unfit');
select is((fixture.row(:'file')).attempts, 0, 'and none of that is the file''s fault');

select * from finish();
