select plan(2);

-- As if its transaction had begun long before the worker's last report, and committed after it.
select fixture.upload() as late \gset
update quarantine.files set due_at = now() - interval '1 hour';

select is_empty($$select quarantine.claim('w')$$, 'a claim starts where the queue did at the last report');
select fixture.worker();
select is((select file_id from quarantine.claim('w')), :'late', 'and the next report finds what lies before that');

select * from finish();
