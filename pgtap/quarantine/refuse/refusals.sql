select plan(8);

select fixture.file('infected') as file \gset
prepare refuse (text, int, jsonb) as select quarantine.refuse(:'file', $1, $2, $3);

select throws_ok($$execute refuse('no', null, fixture.caller())$$, 'LZ004', null, 'it takes a person');
select throws_ok($$execute refuse('no', null, fixture.caller('cy'))$$, 'LZ005', null, 'who is a supervisor');
select throws_ok($$execute refuse(' ', null, null)$$, 'LZ015', null, 'and a reason');
select throws_ok($$execute refuse(repeat('x', 501), null, null)$$, 'LZ015', null, 'that is not too long');
select throws_ok($$execute refuse('no', 1, null)$$, 'LZ024', null, 'at the revision that they saw');
select throws_ok($$select quarantine.refuse(fixture.file('clean'), 'no')$$, 'LZ070', null, 'of a blocked file');
select throws_ok($$select quarantine.refuse(fixture.upload(), 'no')$$, 'LZ021', null, 'that has its verdict');
select lives_ok($$execute refuse('no', 2, null)$$, 'like this one');

select * from finish();
