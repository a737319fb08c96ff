select plan(4);

select fixture.file('skipped') as file, fixture.upload() as waiting \gset
select quarantine.override(:'file', 'a private reason'), quarantine.accept(:'file');
select quarantine.delete(:'file'), quarantine.delete(:'file'), quarantine.delete(:'waiting');

select is_empty($$select from quarantine.files where files::text ~ 'a\.txt|case-1|private'$$, 'no free text is left');
select alike(fixture.story(:'file'), '% accepted deleted acceptance_revoked', 'it is deleted once, and not accepted');
select is((select pending from quarantine.backlog), 0::int8, 'a deleted file is in no backlog');
select is_empty($$select quarantine.claim('w')$$, 'and no claim');

select * from finish();
