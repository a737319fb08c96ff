select plan(7);

select fixture.open_console(), fixture.many_files(20, p_held => 5, p_apart => '24 hours');
select fixture.file('infected'), fixture.file('infected'), fixture.file('error'), fixture.upload();
select quarantine.console_overview(fixture.at_console('caseworker'))::jsonb as everything \gset

select is(
    jsonb_build_array(page -> 'held', page -> 'waiting', page -> 'flagged'), '[7, 1, 0]', 'what waits is counted'
)
from cast(:'everything' as jsonb) as page;
select is(:'everything'::jsonb #> '{days, 13, files}', '[0, 0, 1, 2]', 'today comes last');
select is(
    jsonb_path_query_array(:'everything', '$.days[*].files[1]'), '[0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]',
    'a file counts on the day of its upload'
);
select is(
    quarantine.console_overview(fixture.at_console('caseworker', '{"folders": ["case-0"]}')) ->> 'held', '3',
    'an actor who is confined to folders counts only those'
);

create function fixture.days(p_claims jsonb default '{}') returns jsonb language sql as $$
    select quarantine.console_overview(fixture.at_console('caseworker', p_claims))::jsonb -> 'days'
$$;
select is(
    jsonb_path_query_array(fixture.days(), '$[*].files[0]'), '[1, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 0]',
    'the rest of a day''s settled files are clean'
);
select is(fixture.days('{"folders": ["none"]}') #> '{0, files}', '[0, 0, 0, 0]', 'but not for those who see none');
select quarantine.rescan(id) from quarantine.files where name = 'letter-13.pdf';
select is(fixture.days() #> '{0, files}', '[0, 0, 0, 0]', 'a past day follows what becomes of its files');

select * from finish();
