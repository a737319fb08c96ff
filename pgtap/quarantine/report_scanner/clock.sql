select plan(2);

select fixture.upload() as file, fixture.file('clean') as deleted \gset
select quarantine.delete(:'deleted');
-- What a clock leaves behind that ran an hour ahead.
update quarantine.files
set queued_at = now() + interval '1 hour', due_at = now() + interval '1 hour'
where id = :'file';
update quarantine.deletions set queued_at = now() + interval '1 hour', due_at = now() + interval '1 hour';
select fixture.worker();

select set_eq(
    $$select file_id from quarantine.claim('w')$$, array[:'file']::uuid[], 'a scan does not wait for that hour'
);
select is((select count(*) from quarantine.claim_deletions()), 1::bigint, 'nor does a removal');

select * from finish();
