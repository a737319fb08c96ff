select plan(4);

select quarantine.set_policy('{"max_attempts": 1, "denied_types": "application/x-dosexec, video/*"}');

select is(
    fixture.pass(fixture.upload(), '{"answer": "error"}'), 'error scan_engine_error', 'an ERROR at the last attempt'
);
select is(
    fixture.pass(fixture.upload(), '{"signature": "Heuristics.Limits.Exceeded.MaxScanTime"}'),
    'skipped scan_limits_exceeded', 'MaxScanTime at the last attempt'
);
select is(
    fixture.pass(fixture.upload(), '{"media_type": "Video/MP4; x=1"}'), 'failed file_type_denied', 'a denied type'
);

select quarantine.set_policy('{"unscannable": "block"}');
select is(
    fixture.pass(fixture.upload(), '{"signature": "Heuristics.Encrypted.PDF"}'), 'error encrypted',
    'unscannable = block'
);

select * from finish();
