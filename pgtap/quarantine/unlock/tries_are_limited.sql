select plan(3);

select fixture.file('skipped') as id \gset
select fixture.unlocked('{"wrong_password": true}', :'id') from generate_series(1, 10);
select throws_ok(format('select fixture.give_password(%L)', :'id'), 'LZ061', null, 'ten in an hour');

update quarantine.unlocks set tries_since = now() - interval '1 hour';
select is(fixture.give_password(:'id') #>> '{unlock, tries_left}', '9', 'and then ten more');
select is(fixture.unlock_pass(:'id'), 'clean', 'which can open it');

select * from finish();
