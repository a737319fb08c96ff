select plan(4);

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

select * from finish();
