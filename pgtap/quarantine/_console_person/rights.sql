select plan(6);

select fixture.open_console();
select fixture.file('clean') as file \gset

select results_eq($$
    select role, quarantine.console_session(fixture.at_console(role)) ->> 'scopes'
    from unnest('{caseworker, auditor, supervisor, admin}'::text[]) as role
$$, $$values
    ('caseworker', '["read","upload","decide"]'),
    ('auditor', '["read","audit"]'),
    ('supervisor', '["read","upload","decide","rescan","override","audit"]'),
    ('admin', '["read","upload","decide","rescan","override","audit"]')
$$, 'each role has these scopes');
select throws_ok(
    format('select quarantine.show(%L, %L)', :'file', fixture.at_console('applicant')),
    'LZ005', null, 'any other role has none'
);
select throws_ok(
    format('select quarantine.delete(%L, null, %L)', :'file', fixture.at_console('admin')),
    'LZ005', null, 'nobody deletes from the console'
);
select throws_ok(
    format('select quarantine.show(%L, %L)', :'file', fixture.at_console('admin', '{"iss": "another"}')),
    'LZ003', null, 'the audience alone names no tenant'
);
select is(
    quarantine.console_session(fixture.at_console('admin', '{"aud": ["elsewhere", "a"]}')) ->> 'tenant',
    'default', 'a token may have further audiences'
);

set role lazaretto_operator;
select throws_ok(
    format('select quarantine.accept(%L, null, %L)', :'file', fixture.at_console('admin')),
    'LZ005', null, 'an operator cannot pose as someone at the console'
);
reset role;

select * from finish();
