select plan(8);

select fixture.open_console();
select quarantine.create_tenant('other');
select fixture.upload() as ours, fixture.upload() as theirs \gset
update quarantine.files set tenant = 'other', queued_at = now() - interval '1 day' where id = :'theirs';

create temporary view page as
select quarantine.console_overview(fixture.at_console('auditor')) as page;

begin;
set local transaction_read_only = on;
select page ->> 'waiting' as waiting from page \gset
commit;
select is(:waiting, 1, 'the overview works on a database that has turned read-only');

select is(page ->> 'late', 'false', 'the files of another tenant make nothing late') from page;
update quarantine.files set queued_at = now() - interval '1 day' where id = :'ours';
select is(page ->> 'late', 'true', 'its own do') from page;
update quarantine.files set bulk = true where id = :'ours';
select is(page ->> 'late', 'false', 'unless they wait in bulk') from page;

select is(page ->> 'no_fit_scanner', 'false', 'one fit scanner is enough') from page;
select fixture.worker('{"definitions_at": "2001-01-01"}');
select is(page ->> 'no_fit_scanner', 'true', 'an unfit one is not') from page;
select is(quarantine.console_file(:'ours', fixture.at_console('auditor')) ->> 'no_fit_scanner', 'true', 'for a file');
delete from quarantine.scanners;
select is(page ->> 'no_fit_scanner', 'true', 'nor is none') from page;

select * from finish();
