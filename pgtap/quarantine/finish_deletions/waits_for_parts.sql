select plan(2);

select (quarantine.begin_upload(5, '{}', null, fixture.caller())).file_id as file \gset
select object_key as part from quarantine.reserve_part(:'file', 0, fixture.caller()) \gset
select quarantine.add_part(:'file', 0, :'part', 5, fixture.digest('hello'), fixture.caller());
select fixture.pass(:'file', jsonb_build_object('part_digests', fixture.digest('hello')));
select (fixture.row(:'file')).object_key as whole \gset
select quarantine.delete(:'file');
select quarantine.claim_deletions();

select quarantine.finish_deletions(array[:'whole']);
select unalike(fixture.story(:'file'), '%bytes_removed', 'a file can be read back from a part that is left');
select quarantine.finish_deletions(array[:'whole', :'part']);
select alike(fixture.story(:'file'), '%bytes_removed', 'and no longer once that has gone too');

select * from finish();
