select plan(2);

select fixture.file('clean') as file \gset
select quarantine.open(:'file', false, fixture.caller(lpad(n::text, 80, 'x'))) from generate_series(1, 60) as n;
select chain.set_policy('{"max_event_bytes": 4096, "max_batch_events": 1}');
select fixture.worker('{"definitions": "8"}');
update quarantine.rechecks set due_at = now(), definitions = '7', definitions_at = '2020-01-01';

select is(
    (quarantine.settle(to_jsonb(claimed) || fixture.facts('{"signature": "Bad"}'))).outcome, 'infected',
    'the limits on callers'' events do not stop a detection'
)
from quarantine.claim('w') as claimed;
select is(jsonb_array_length(payload #> '{data, downloaded_by}'), 50, 'which names the first 50 downloaders')
from fixture.events where payload ->> 'type' = 'file.malware_detected';

select * from finish();
