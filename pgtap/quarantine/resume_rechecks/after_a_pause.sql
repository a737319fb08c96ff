select plan(4);

select quarantine.set_policy('{"recheck_burst": 2}');
select quarantine._count_recheck_detection(), quarantine.resume_rechecks(), quarantine._count_recheck_detection();

select ok(rechecks_paused, 'resuming before a pause does not reset the count') from quarantine.backlog;
select quarantine.resume_rechecks();
select ok(not rechecks_paused, 'resuming ends a pause') from quarantine.backlog;
select quarantine._count_recheck_detection();
select ok(not rechecks_paused, 'and the count starts again') from quarantine.backlog;
select is(count(*), 1::bigint, 'only that is logged') from fixture.events
where payload ->> 'type' = 'policy.rechecks_resumed';

select * from finish();
