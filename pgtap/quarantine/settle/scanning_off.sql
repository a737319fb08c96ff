select plan(5);

select fixture.file('skipped') as held, fixture.upload() as fresh \gset
select quarantine.set_policy('{"scanning": false}'), fixture.worker('{"may_skip": true, "engine": null}');
select quarantine.rescan(:'held');

select is(fixture.pass(:'fresh', '{"answer": "unscanned"}'), 'skipped scanning_off', 'a new file passes unscanned');
select is(fixture.claim(:'held'), null, 'a held one waits for a real clamd');
select fixture.worker('{"may_skip": true}');
select is(fixture.pass(:'held', '{"answer": "unscanned"}'), 'deferred outage', 'whatever the worker claims');

select is(quarantine.requeue_unscanned('w'), 0, 'nothing is requeued while scanning is off');
select fixture.pass(fixture.upload(), '{"answer": "unscanned"}'), quarantine.set_policy('{"scanning": true}');
select results_eq(
    $$select quarantine.requeue_unscanned('w', 1) from generate_series(1, 3)$$, array[1, 1, 0],
    'and then all, in batches'
);

select * from finish();
