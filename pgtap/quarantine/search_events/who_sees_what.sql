select plan(4);

select feed_test.start(), fixture.file('infected'), fixture.file('clean'), feed_test.drain();
create function fixture.detections(p_caller jsonb) returns jsonb language sql as $$
    select quarantine.search_events('files', '{"type": "file.malware_detected"}', null, null, p_caller) -> 'items'
$$;

select is(jsonb_array_length(fixture.detections(fixture.caller())), 1, 'the filter narrows the search');
select is(fixture.detections(fixture.caller()) #>> '{0, payload, data, signature}', null, 'a key sees no signature');
select is(
    fixture.detections(fixture.caller('sam', 'supervisor')) #>> '{0, payload, data, signature}', 'Bad',
    'a supervisor does'
);
select fixture.open_console();
select throws_ok(
    $$select fixture.detections(fixture.at_console('auditor', '{"folders": ["case-1"]}'))$$, 'LC002', null,
    'a person who is confined to folders cannot search'
);

select * from finish();
