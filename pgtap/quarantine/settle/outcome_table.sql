select plan(13);

select is(fixture.pass(fixture.upload(declared::jsonb), facts::jsonb), outcome, outcome)
from (
    values
    ('{"size": 4, "sha256": "' || fixture.digest('else') || '"}', '{}', 'failed size_mismatch'),
    ('{"sha256": "' || fixture.digest('else') || '"}', '{"answer": "broken"}', 'failed checksum_mismatch'),
    ('{"size": 5}', '{"missing": true, "size_bytes": null, "sha256": null}', 'error object_missing'),
    ('{}', '{}', 'clean'),
    ('{}', '{"signature": "Heuristics.Limits.Exceeded.MaxRecursion"}', 'skipped scan_limits_exceeded'),
    ('{}', '{"signature": "Heuristics.XZ.DicSizeLimit"}', 'skipped scan_limits_exceeded'),
    ('{}', '{"answer": "stream_limit"}', 'skipped scan_stream_limit_exceeded'),
    ('{}', '{"opaque": true, "signature": "Second.Lazaretto.OnlyAlert.Encrypted.UNOFFICIAL"}', 'skipped encrypted'),
    ('{}', '{"opaque": true, "signature": "Second.Lazaretto.OnlyAlert.Unsupported"}', 'skipped unsupported_container'),
    ('{}', '{"signature": "Heuristics.Exploit.W32.MS05-002"}', 'infected malware_detected'),
    ('{}', '{"answer": "error"}', 'deferred fault'),
    ('{}', '{"answer": "broken"}', 'deferred fault'),
    ('{}', '{"signature": "Heuristics.Limits.Exceeded.MaxScanTime"}', 'deferred fault')
) as cases (declared, facts, outcome);

select * from finish();
