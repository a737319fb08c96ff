select plan(8);

select (quarantine.begin_upload(5, '{}', null, fixture.caller())).file_id as file \gset
select object_key as key from quarantine.reserve_part(:'file', 0, fixture.caller()) \gset
select object_key as spare from quarantine.reserve_part(:'file', 0, fixture.caller()) \gset
prepare add (text, bigint) as
select quarantine.add_part(:'file', 0, $1, $2, fixture.digest('hello'), fixture.caller());

select is_empty($$select quarantine.claim('w')$$, 'an unfinished upload is not scanned');
select throws_ok($$execute add('files/other', 5)$$, 'LZ902', null, 'a part must have been reserved');
select throws_ok(format('execute add(%L, 6)', :'key'), 'LZ902', null, 'and must fit');
execute add(:'key', 5);
select throws_ok(format('execute add(%L, 5)', :'spare'), 'LZ045', null, 'a replay is refused');
select is(fixture.story(:'file'), 'upload_started uploaded', 'so the scan is queued once');

select fixture.claim(:'file') ->> 'object_key' as lapsed \gset
select is(
    fixture.pass(:'file', jsonb_build_object('part_digests', fixture.digest('hello'))), 'clean', 'the pass assembles'
);
select set_eq(
    'select quarantine.claim_deletions()', array[:'key', :'spare', :'lapsed'], 'and all but its own object go'
);
select is((fixture.row(:'file')).bytes_removed_at, null, 'which is no removal of the file''s bytes');

select * from finish();
