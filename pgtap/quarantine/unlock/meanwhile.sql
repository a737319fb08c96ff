select plan(6);

select fixture.give_password(fixture.file('skipped')) ->> 'id' as id \gset
select quarantine.override(:'id', 'I know the sender');
select is(fixture.unlock_pass(:'id'), 'skipped encrypted', 'a decision stands');

select fixture.give_password(fixture.file('skipped')) ->> 'id' as id \gset
select quarantine.override(:'id', 'I know the sender');
select is(fixture.unlock_pass(:'id', '{"signature": "Bad"}'), 'infected malware_detected', 'unless there is malware');

select fixture.file('skipped') as first, fixture.file('skipped') as second \gset
select fixture.give_password(:'first'), fixture.give_password(:'second');
select is(count(*), 1::bigint, 'a tenant gets one slot') from quarantine.claim('w', 4);
select is_empty($$select from quarantine.claim('w', 3)$$, 'and no second');

update quarantine.unlocks set alive_until = now() - interval '1 second' where file_id = :'first';
select quarantine.renew_unlocks('w');
select is(fixture.lock_state(:'first'), 'skipped encrypted interrupted', 'a silent worker has lost the password');
select is(fixture.lock_state(:'second'), 'skipped encrypted running', 'and a live one has not');

select * from finish();
