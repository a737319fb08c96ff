select plan(8);

select is(fixture.judged(fixture.parts('{}', '{"answer": "ok"}')), 'clean', 'parts that were all read are clean');
select is(
    fixture.judged(fixture.parts('{}', '{"unread": "encrypted"}')), 'skipped encrypted in 2', 'one that was not is held'
);
select is(
    fixture.judged(
        '{"signature": "Heuristics.Encrypted.Zip"}'
        || fixture.parts('{"unread": "encrypted"}', '{"answer": "broken"}', '{"signature": "Heuristics.W32.Parite.B"}')
    ),
    'infected malware_detected in 3', 'a detection anywhere outranks everything'
);
select is(
    fixture.judged('{"signature": "Bad"}' || fixture.parts('{"signature": "Bad"}', '{"signature": "Bad"}')),
    'infected malware_detected in 1', 'the innermost part is named'
);
select is(fixture.judged(fixture.parts('{"answer": "error"}')), 'deferred fault', 'an error in a part is tried again');
select is(fixture.judged(fixture.parts('{"answer": "broken"}')), 'deferred fault', 'and so is a broken scan');
select is(
    fixture.judged(fixture.parts('{"answer": "stream_limit"}', '{"answer": "unsent"}')),
    'skipped scan_limits_exceeded in 1', 'a part that clamd would not take is past a limit'
);
select is(
    fixture.judged('{"unread": "unsupported_container"}'), 'skipped unsupported_container', 'the file is no part'
);

select * from finish();
