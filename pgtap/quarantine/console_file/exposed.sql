select plan(2);

select fixture.open_console();
select fixture.file('clean') as file \gset
select count(*) from quarantine.open(:'file', false, fixture.at_console('caseworker'));

select is(quarantine.console_file(:'file', fixture.at_console('auditor')) ->> 'exposed', '[]', 'clean: nobody to warn');
select quarantine.rescan(:'file');
select fixture.pass(:'file', '{"signature": "Bad"}');
select is(
    quarantine.console_file(:'file', fixture.at_console('auditor')) ->> 'exposed', '["caseworker"]',
    'infected: whoever downloaded it'
);

select * from finish();
