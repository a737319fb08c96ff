select plan(3);

select quarantine.set_policy('{"lease": "60 seconds"}');

select ok(quarantine.deadline_fits('59 seconds') and not quarantine.deadline_fits('60 seconds'), 'the lease bounds it');
select lives_ok($$select quarantine.guard_deadline('59 seconds')$$, 'a deadline under the lease passes');
select throws_ok($$select quarantine.guard_deadline('60 seconds')$$, 'LZ901', null, 'one as long as the lease fails');

select * from finish();
