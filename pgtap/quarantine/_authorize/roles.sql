select plan(6);

select fixture.file('skipped') as file, fixture.caller('anyone', 'admin') as forged \gset

set role lazaretto_api;
select throws_ok('select * from quarantine.files', '42501', null, 'the API reads no table');
select throws_ok($$select quarantine.settle('[]')$$, '42501', null, 'the API gives no verdict');
select throws_ok(
    format($$select quarantine.override(%L, 'as if an operator')$$, :'file'), 'LZ005', null, 'the API names its caller'
);

set role lazaretto_operator;
select throws_ok(
    format($$select quarantine.override(%L, 'under another name', null, %L)$$, :'file', :'forged'),
    'LZ005', null, 'an operator acts under no other name'
);
select is(
    (quarantine.override(:'file', 'checked by hand') #>> '{override, by}'), session_user::text, 'but as the login'
);

set role lazaretto_scanner;
select throws_ok(format('select quarantine.open(%L, false, null)', :'file'), '42501', null, 'a scanner opens nothing');
reset role;

select * from finish();
