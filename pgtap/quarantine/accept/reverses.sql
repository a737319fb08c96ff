select plan(4);

select fixture.file('clean') as file \gset
select quarantine.accept(:'file'), quarantine.accept(:'file'), quarantine.reject(:'file'), quarantine.accept(:'file');

select is(fixture.story(:'file'), 'uploaded scan_completed accepted rejected accepted', 'a repeat is no change');
select is((fixture.row(:'file')).revision, 5, 'and each change raises the revision');
select throws_ok(format('select quarantine.reject(%L, 4)', :'file'), 'LZ024', null, 'which a decision can insist on');
select throws_ok($$select quarantine.reject(fixture.file('skipped'))$$, 'LZ022', null, 'a held file is not judged');

select * from finish();
