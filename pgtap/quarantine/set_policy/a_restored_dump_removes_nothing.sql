select plan(5);

select quarantine.delete(fixture.file('clean'));
refresh materialized view quarantine.incarnation;

select is((select removing from quarantine.current_policy), false, 'a new incarnation means a restore');
select is_empty('select quarantine.claim_deletions()', 'so nothing is removed');

select quarantine.set_policy('{"max_attempts": 7}');
select is_empty('select quarantine.claim_deletions()', 'a change to another setting leaves it off');

select quarantine.set_policy('{"removing": true}');
select isnt_empty('select quarantine.claim_deletions()', 'until an operator switches it on');
select is(
    (select count(*) from chain.staged where tenant = 'default' and payload @> '{"data": {"removing": true}}'),
    1::bigint, 'which is an event'
);

select * from finish();
