select plan(7);

select chain_test.start();
select chain.log('audit', chain_test.numbered(number)) from generate_series(1, 6) as number;

-- Two transactions that cannot see each other can stage one id. Only a superuser can stage the other two.
update chain.staged set event_id = chain_test.id(1) where event_id = chain_test.id(2);
update chain.staged set payload = payload || '{"data": {"n": 1e400}}' where event_id = chain_test.id(3);
update chain.staged set payload = payload || '{"occurred_at": "soon"}' where event_id = chain_test.id(5);
update chain.staged set payload = payload || '{"actor": "sam"}'
where id = (select min(id) + 1 from chain.staged where family = 'audit');
select chain_test.drain();

select results_eq(
    'select event_id from chain.events order by seq',
    'values (chain_test.id(1)), (chain_test.id(4)), (chain_test.id(6))', 'the shard goes on'
);
select results_eq(
    'select cause from chain.parked_events order by id',
    $$values ('conflicting_id'), ('unchainable'), ('unchainable')$$, 'and the others are parked'
);
select ok('parked' = any(chain_test.causes()), 'where status shows them');

select chain.retry_parked(min(id)), chain_test.drain() from chain.parked;
select is((select count(*) from chain.parked), 3::bigint, 'a conflict is parked again under its own id');
select chain.retry_parked(max(id), true) as new_id from chain.parked \gset
select chain_test.drain();
select is((select actor::text from chain.events where event_id = :'new_id'), 'sam', 'and is chained under a new one');

select throws_ok(
    $$select chain.dismiss_parked(min(id), ' ') from chain.parked$$, 'LC007', null, 'dismissal needs a reason'
);
select chain.dismiss_parked(id, 'Planted during a drill') from chain.parked;
select bag_eq(
    $$select payload ->> 'type' from chain.staged where payload ->> 'type' like 'chain.parked%'$$,
    array['chain.parked_retried', 'chain.parked_retried', 'chain.parked_dismissed', 'chain.parked_dismissed'],
    'each of these acts is an event'
);

select * from finish();
