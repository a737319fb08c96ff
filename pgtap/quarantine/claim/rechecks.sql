select plan(5);

select quarantine.set_policy('{"recheck_after": "0,7 days"}');
select fixture.file('clean') as first, fixture.file('clean') as second \gset

select is_empty($$select quarantine.claim('w', 4)$$, 'the same definitions would find nothing new');
select fixture.worker('{"definitions": "8"}');
select fixture.upload() as live \gset
select results_eq(
    $$select file_id from quarantine.claim('w', 3)$$, array[:'live', :'first']::uuid[],
    'a recheck comes after live uploads, and leaves a slot for the next'
);
select ok((fixture.row(:'first')).viewable, 'its file stays viewable');

select quarantine.delete(:'second');
select is_empty($$select quarantine.claim('w', 4)$$, 'a deleted file is not rechecked');

update quarantine.rechecks set attempts = 5, due_at = now();
select quarantine.claim('w', 4);
select ok(attempts = 0 and due_at > now() + interval '6 days', 'one that is out of attempts waits for its next turn')
from quarantine.rechecks;

select * from finish();
