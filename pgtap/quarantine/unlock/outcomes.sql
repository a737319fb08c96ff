select plan(13);

select is(fixture.unlocked(changes), expected, description)
from (values
    ('{}'::jsonb, 'clean', 'the alert of clamd is forgiven'),
    (fixture.parts('{"signature": "Bad"}'), 'infected malware_detected', 'a detection is not'),
    ('{"signature": "Bad", "wrong_password": true}', 'infected malware_detected', 'even if only some of it opened'),
    ('{"unlocked": false}', 'skipped encrypted unsupported', 'nor the alert if nothing was opened'),
    ('{"opaque": true}', 'skipped encrypted unsupported', 'or if the unpacker may not see all'),
    (fixture.parts('{"unread": "encrypted"}'), 'skipped encrypted unsupported', 'or if a part stays shut'),
    (fixture.parts('{"signature": "Heuristics.Encrypted.PDF"}'), 'skipped encrypted unsupported', 'also to clamd'),
    ('{"unfinished": "timeout"}', 'skipped encrypted limits_exceeded', 'a slow one leaves the hold'),
    ('{"sha256": "00"}', 'skipped encrypted interrupted', 'other bytes prove nothing'),
    ('{"definitions_at": "2000-01-01"}', 'skipped encrypted interrupted', 'nor do old definitions'),
    (fixture.parts('{"unread": "unsupported_container"}'), 'skipped unsupported_container', 'other holds apply')
) as cases (changes, expected, description);

select is(
    fixture.judged('{"unlocked": true, "opaque": false, "signature": "Heuristics.Encrypted.Zip"}'),
    'skipped encrypted', 'a scan without a password forgives nothing'
);

select quarantine.set_policy('{"denied_types": "image/png"}');
select is(
    fixture.unlocked(fixture.parts('{"media_type": "image/png"}')), 'skipped encrypted type_denied',
    'a password gets no type past the deny list'
);

select * from finish();
