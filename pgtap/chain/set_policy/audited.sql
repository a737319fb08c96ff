select plan(4);

select is(chain.set_policy('{"anchor_interval": "10 seconds"}') ->> 'anchor_interval', '00:00:10', 'a policy changes');
select chain.set_policy('{"anchor_interval": "10 seconds"}');
select results_eq(
    $$select payload -> 'data' from chain.staged where payload ->> 'resource' = 'policy/chain'$$,
    $$values ('{"anchor_interval": "00:00:10"}'::jsonb)$$,
    'and each real change is an event'
);
select throws_ok(
    $$select chain.set_policy('{"anchor_intervall": "1s"}')$$, 'LC007', null, 'a misspelt name is refused'
);
select throws_ok(
    $$select chain.set_policy('{"keep_runs_for": "6 days"}')$$, 'LC007', null, 'and a value out of bounds'
);

select * from finish();
