select plan(7);

select fixture.file('skipped') as id \gset
select fixture.unlocked('{}', :'id');
select is(quarantine.show(:'id') #>> '{scan, unlocked}', 'true', 'the provenance says so');
select is(count(sealed_password), 0::bigint, 'the sealed password is gone') from quarantine.unlocks;

select fixture.worker('{"definitions": "8"}');
update quarantine.rechecks set due_at = now();
select is(fixture.pass(:'id', '{"signature": "Heuristics.Encrypted.Zip"}'), 'unchanged recheck', 'a recheck keeps it');

select quarantine.rescan(:'id');
select fixture.pass(:'id', '{"signature": "Heuristics.Encrypted.Zip"}');
select is(fixture.lock_state(:'id'), 'skipped encrypted locked', 'a rescan asks for the password again');
select is(quarantine.show(:'id') #>> '{scan, unlocked}', null, 'and is not marked as unlocked');

select fixture.file('infected') as bad \gset
select quarantine.rescan(:'bad');
select fixture.pass(:'bad', '{"signature": "Heuristics.Encrypted.Zip"}');
select throws_ok(
    format($$select fixture.unlocked('{}', %L)$$, :'bad'), 'LZ060', null, 'no password undoes a detection'
);

select quarantine.set_policy('{"unscannable": "block"}');
select fixture.unlocked();
select is_empty('select from quarantine.deletions', 'a file that policy blocked is no longer to be removed');

select * from finish();
