select plan(4);

select quarantine.claim_deletions();
select is((select removing from quarantine.current_policy), true, 'the first look only notes the timeline');

select quarantine.delete(fixture.file('clean'));
update quarantine.store set timeline = timeline + 1;
select is_empty('select quarantine.claim_deletions()', 'after a recovery or a failover nothing is removed');
select is((select removing from quarantine.current_policy), false, 'and the policy says so');

update quarantine.store set timeline = timeline + 1;
select quarantine.set_policy('{"removing": true}');
select isnt_empty('select quarantine.claim_deletions()', 'an operator''s word holds for the timeline it was given on');

select * from finish();
