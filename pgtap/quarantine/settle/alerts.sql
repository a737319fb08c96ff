select plan(6);

select is(fixture.judged('{"signature": "Heuristics.Phishing.Email.SpoofedDomain"}'), 'clean', 'a link is not malware');
select is(
    fixture.judged('{"signature": "Heuristics.Zip.OverlappingFiles"}'), 'skipped scan_limits_exceeded', 'nor is a bomb'
);
select is(
    fixture.judged('{"signature": "Lazaretto.LimitBesideAlert.UNOFFICIAL"}'), 'skipped scan_limits_exceeded',
    'nor is a limit that an alert would have hidden'
);
select is(
    fixture.judged('{"signature": "Heuristics.Lazaretto.Unsupported.7z.UNOFFICIAL"}'), 'clean',
    'our signatures do not count where the unpacker looked'
);
select is(
    fixture.judged(fixture.parts('{"opaque": true}', '{"signature": "Heuristics.Encrypted.Lazaretto.Zip"}')), 'clean',
    'not even beside a container that only clamd opens'
);
select is(
    fixture.judged(fixture.parts('{"opaque": true, "signature": "Heuristics.Lazaretto.Unsupported.Zstd"}')),
    'skipped unsupported_container in 1', 'but in one they do'
);

select * from finish();
