select plan(6);

select fixture.open_console();
select fixture.file('infected');
select fixture.upload('{"name": "bad"}') as bad \gset
update quarantine.files set declared_sha256 = sha256('other') where id = :'bad';
select fixture.pass(:'bad', '{"signature": "Bad"}');
select fixture.pass(fixture.upload('{"size": "6"}'));
select fixture.upload(), quarantine.begin_upload(5, '{}', null, fixture.caller());

create function fixture.standings(p_show text) returns text
language sql as $$
    select string_agg(item ->> 'standing', ' ' order by item ->> 'standing')
    from quarantine.console_files(null, null, p_show, null, fixture.at_console('auditor')) as page,
        json_array_elements(page -> 'items') as item
$$;

select is(fixture.standings('pending'), 'pending', 'only a whole upload waits for a scan');
select is(fixture.standings('unfinished'), 'failed infected_upload receiving', 'the others have their own filter');
select is(fixture.standings('infected'), 'infected infected_upload', 'malware in a failed upload is listed as found');
select is(page::jsonb #> '{days, 13, files}', '[0, 0, 0, 2]', 'and charted')
from quarantine.console_overview(fixture.at_console('auditor')) as page;
select is(
    quarantine.console_file(:'bad', fixture.at_console('auditor')) ->> 'advice', 'infected_upload', 'and has its advice'
);
select is(quarantine.console_overview(fixture.at_console('auditor')) ->> 'waiting', '1', 'the count fits the list');

select * from finish();
