select plan(12);

\set client '{"issuer": "https://id", "client_id": "c", "client_secret": "hush", "tenant_claim": "orgs"}'
select is(quarantine.sign_in_tenants(), '{}', 'no tenant has a provider at first');
select quarantine.create_tenant('other');
select quarantine.set_tenant('default', :'client');
select throws_ok(
    format($$select quarantine.set_tenant('other', %L)$$, :'client'::jsonb - 'tenant_claim'),
    'LZ910', 'the staff of other and default could not be told apart', 'a shared client needs a claim'
);
select throws_ok(
    $$select quarantine.set_tenant('other', '{"issuer": "https://id", "audience": "c", "jwks_url": "https://id/"}')$$,
    'LZ910', 'the staff of default and other could not be told apart', 'and is nobody else''s audience'
);
select throws_ok(
    $$select quarantine.set_tenant('other', '{"issuer": "http://id", "client_id": "d"}')$$,
    'LZ910', null, 'a provider needs TLS'
);
select quarantine.set_tenant('other', :'client'::jsonb || '{"session_hours": 2}');
select is((quarantine.sign_in_client(' Other')).client_secret, 'hush', 'the API gets the secret');
select is_empty($$select from fixture.events where payload::text like '%hush%'$$, 'and no event does');
select throws_ok($$select quarantine.sign_in_client('nobody')$$, 'LZ003', null, 'an unknown tenant has no client');

prepare sign_in (text, jsonb) as select seconds from quarantine.open_session(
    '{"iss": "https://id", "aud": "c", "sub": "u1", "exp": 1, "roles": "auditor", "orgs": ["other"]}' || $2, $1
);
select results_eq($$execute sign_in('other', '{}')$$, array[7200], 'the tenant says how long a session lasts');
select throws_ok($$execute sign_in('default', '{}')$$, 'LZ005', null, 'the claim must name the tenant');
select throws_ok($$execute sign_in('other', '{"aud": "d"}')$$, 'LZ005', null, 'the token must be for its client');
select throws_ok($$execute sign_in('other', '{"iss": "https://x"}')$$, 'LZ005', null, 'and from its issuer');
select throws_ok($$execute sign_in('other', '{"roles": []}')$$, 'LZ005', null, 'and the person needs a role');

select * from finish();
