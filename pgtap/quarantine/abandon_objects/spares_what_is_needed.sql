select plan(3);

select (fixture.row(fixture.upload())).object_key as registered \gset
select quarantine._object_key() as late, quarantine._object_key() as stray \gset
select quarantine.abandon_objects(array[:'registered', :'late', :'stray', :'stray']);

select set_eq('select object_key from quarantine.deletions', array[:'late', :'stray'], 'a file keeps its object');
select is_empty('select quarantine.claim_deletions()', 'nothing goes while its registration may be on its way');

select quarantine.register(:'late', 5, fixture.digest('hello'), '{}', fixture.caller());
update quarantine.deletions set due_at = now();
select set_eq('select quarantine.claim_deletions()', array[:'stray'], 'and one that arrives calls the removal off');

select * from finish();
