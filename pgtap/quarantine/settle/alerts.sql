select plan(9);

select is(fixture.judged('{"signature": "Second.Lazaretto.OnlyAlert.Phishing"}'), 'clean', 'a link is not malware');
select is(
    fixture.judged('{"signature": "Lazaretto.OnlyAlert.Phishing"}'), 'skipped scan_limits_exceeded',
    'but in a first scan only a forged record gives that name, and it ends the scan'
);
select is(
    fixture.judged('{"signature": "Heuristics.Zip.OverlappingFiles"}'), 'skipped scan_limits_exceeded', 'nor is a bomb'
);
select is(
    fixture.judged('{"signature": "Lazaretto.LimitBesideAlert.UNOFFICIAL"}'), 'skipped scan_limits_exceeded',
    'nor is a limit that an alert would have hidden'
);
select is(
    fixture.judged('{"signature": "Second.Lazaretto.OnlyAlert.Unsupported.UNOFFICIAL"}'), 'clean',
    'our signatures do not count where the unpacker looked'
);
select is(
    fixture.judged(fixture.parts('{"opaque": true}', '{"signature": "Second.Lazaretto.OnlyAlert.Encrypted"}')), 'clean',
    'not even beside a container that only clamd opens'
);
select is(
    fixture.judged(fixture.parts('{"opaque": true, "signature": "Second.Lazaretto.OnlyAlert.Unsupported"}')),
    'skipped unsupported_container in 1', 'but in one they do'
);
select is(
    fixture.judged('{"signature": "Heuristics.Lazaretto.Unsupported.7z.UNOFFICIAL"}'), 'skipped scan_limits_exceeded',
    'an alert under its own name comes from a scan that stopped early'
);
select is(
    fixture.judged('{"signature": "Lazaretto.EncryptedBesideAlert.UNOFFICIAL"}'), 'skipped encrypted',
    'an alert does not hide a password'
);

select * from finish();
