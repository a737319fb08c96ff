select plan(3);

select fixture.upload() as suspect, fixture.upload() as innocent \gset
update quarantine.files set attempts = 1 where id = :'suspect';

begin;
select results_eq(
    $$select alone from quarantine.claim('w', 4)$$, 'values (true)', 'an idle worker gets a suspect alone'
);
rollback;

begin;
select is(
    (select array_agg(file_id) from quarantine.claim('w', 4, true)), array[:'innocent']::uuid[], 'a busy one skips it'
);
rollback;

update quarantine.files set due_at = now() - interval '1 minute' where id = :'suspect';
select fixture.worker();
select is_empty(
    $$select quarantine.claim('w', 4, true)$$, 'until it has waited, and then the worker is left to run dry'
);

select * from finish();
