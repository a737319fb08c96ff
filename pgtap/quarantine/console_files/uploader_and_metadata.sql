select plan(8);

select fixture.open_console(), fixture.many_files(20000, p_held => 200);
update quarantine.files set metadata = '{"kind": "a=b"}' where name ~ '[1-5].pdf';
update quarantine.files set uploaded_by = 'u1', metadata = metadata || '{"case": "7"}'
where name in ('letter-7.pdf', 'letter-9001.pdf', 'letter-15000.pdf');
select quarantine.console_session(fixture.at_console('caseworker', '{"sub": "u1", "name": "Ada Byron"}'));
vacuum analyze quarantine.files, quarantine.metadata_index;

create function fixture.found(p_show text, p_uploader text, p_metadata text) returns text language sql as $$
    select string_agg(substring(name #>> '{}' from '\d+'), ' ') from jsonb_path_query(
        quarantine.console_files(
            null, null, p_show, null, fixture.at_console('auditor'), p_uploader, p_metadata
        )::jsonb,
        '$.items[0 to 2].file.name'
    ) as name
$$;

begin;
create temporary table before as select seq_tup_read + idx_tup_fetch as rows_read
from pg_stat_xact_user_tables where relname = 'files';
select is(fixture.found(null, 'u1', null), '15000 7 9001', 'an uploader is found by their sub');
select is(fixture.found(null, 'ada byron', null), '15000 7 9001', 'or their name');
select is(fixture.found('to_review', null, ' case = 7'), '9001 7', 'a queue is searched by metadata, oldest first');
select is(fixture.found('to_review', null, 'kind=a=b'), '19995 19994 19993', 'also for a common value');
select is(fixture.found('to_decide', 'u1', 'case=7'), '15000', 'both can be given');
select is(fixture.found(null, null, 'case=8'), null, 'the value must be exact');
select cmp_ok(seq_tup_read + idx_tup_fetch - rows_read, '<', 1000::int8, 'all of that read few of 20,000 files')
from pg_stat_xact_user_tables, before where relname = 'files';
commit;
select throws_ok($$select fixture.found(null, null, 'case')$$, 'LZ030', null, 'a key alone is refused');

select * from finish();
