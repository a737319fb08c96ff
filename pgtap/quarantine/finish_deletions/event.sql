select plan(4);

select fixture.file('clean') as file \gset
select quarantine.delete(:'file');
select array(select quarantine.claim_deletions()) as claimed \gset

select is(
    fixture.story(:'file'), 'uploaded scan_completed deleted', 'no event says that bytes are gone while they stay'
);
select is(bytes_removed_at, null, 'nor does the view') from quarantine.file_status;
select quarantine.finish_deletions(:'claimed'), quarantine.finish_deletions(:'claimed');
select is(fixture.story(:'file'), 'uploaded scan_completed deleted bytes_removed', 'one does once the store is done');
select isnt(bytes_removed_at, null, 'and so does the view') from quarantine.file_status;

select * from finish();
