select plan(10);

select fixture.upload();

select is(
    fixture.worker(changes::jsonb) || ', ' || (select count(*) from quarantine.claim('w') where problem <> ''),
    problem || ', 0',
    problem || ' gets no files'
)
from (
    values
    ('{"deadline": "3 minutes"}', 'lease_too_short'),
    ('{"store_reachable": false}', 'store_unreachable'),
    ('{"unpacker": null}', 'no_unpacker'),
    ('{"engine": null}', 'clamd_unreachable'),
    ('{"definitions_at": null}', 'definitions_undated'),
    (format('{"definitions_at": "%s"}', now() - interval '7 days 1 minute'), 'definitions_too_old'),
    ('{"failed_probes": ["EICAR"]}', 'probes_failed'),
    ('{"probed_bytes": 104857599}', 'probes_pending')
) as cases (changes, problem);

select is(fixture.worker(jsonb_build_object('definitions_at', now() - interval '6 days')), null, 'six days will do');
update quarantine.scanners set reported_at = now() - interval '1 hour';
select is_empty($$select quarantine.claim('w')$$, 'an old report will not');

select * from finish();
