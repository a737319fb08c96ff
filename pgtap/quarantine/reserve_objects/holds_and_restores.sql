select plan(6);

select quarantine._object_key() as refused, quarantine._object_key() as adopted \gset
select quarantine._object_key() as discarded, quarantine._object_key() as left_alone \gset

select quarantine.place_hold('Another case', p_folder => 'case-1') as hold \gset
select quarantine.reserve_objects(to_jsonb(array[:'refused']));
update quarantine.deletions set due_at = now();
select set_eq('select quarantine.claim_deletions()', array[:'refused'], 'no hold keeps what was never acknowledged');
select quarantine.finish_deletions(array[:'refused']), quarantine.release_hold(:'hold');

select quarantine.reserve_objects(to_jsonb(array[:'adopted', :'discarded', :'left_alone']));
update quarantine.deletions set due_at = now();
select is_empty(format('select quarantine.stray_objects(array[%L])', :'adopted'), 'an upload on its way is no stray');

update quarantine.store set timeline = timeline + 1;
select is_empty('select quarantine.claim_deletions()');
select isnt(
    quarantine.adopt_object('default', :'adopted', 5, fixture.digest('hello')), null,
    'a recovery may have lost the registration, so the object can be adopted'
);
select isnt_empty(format('select quarantine.discard_objects(array[%L])', :'discarded'), 'or discarded');

select quarantine.set_policy('{"removing": true}');
select set_eq('select quarantine.claim_deletions()', array[:'discarded'], 'and it goes only if an operator asks');

select * from finish();
