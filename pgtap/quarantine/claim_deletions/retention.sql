select plan(4);

select fixture.file('infected') as infected, fixture.file('error') as error,
    fixture.upload('{"size": 1}') as failed \gset
select fixture.pass(:'failed');
prepare due as
select files.id from quarantine.claim_deletions() as due (object_key) left join quarantine.files using (object_key);

select results_eq('due', array[:'failed']::uuid[], 'by default only the bytes of a failed upload go at once');
select is(
    (select due_at - queued_at from quarantine.pending_deletions where file_id = :'infected'),
    interval '30 days', 'infected bytes stay 30 days'
);

select quarantine.set_policy('{"keep_infected": "0", "keep_error": "0"}');
select set_eq('due', array[:'infected', :'error']::uuid[], 'a new policy applies to what is queued');
select throws_ok(format('select quarantine.rescan(%L)', :'infected'), 'LZ026', null, 'and then no rescan is possible');

select * from finish();
