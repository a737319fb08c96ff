select plan(7);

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

create temporary view page as
select quarantine.console_file(:'file', fixture.at_console('auditor')) as page;

select quarantine.rescan(:'file');
select is(page ->> 'exposed', '["caseworker"]', 'they stay named during a new scan') from page;
select is(page ->> 'advice', 'pending_after_malware', 'and the advice says why') from page;
select fixture.pass(:'file', '{"missing": true}');
select is(page ->> 'exposed', '["caseworker"]', 'and after one that fails') from page;
select is(page ->> 'advice', 'earlier_malware', 'as does its advice') from page;
select quarantine.rescan(:'file');
select fixture.pass(:'file');
select is(page ->> 'exposed', '[]', 'until a scan is clean') from page;

select * from finish();
