select plan(3);

select quarantine.create_tenant('other');
select jsonb_build_object('key', fixture.digest(secret)) as other
from quarantine.create_key('other', 'k', '{read}') \gset
select fixture.open_console();

select results_eq(
    'select issuer, audience from quarantine.actor_trust(fixture.caller())', $$values ('i', 'a')$$,
    'a key gets the issuer and audience of its tenant'
);
select throws_ok(format('select quarantine.actor_trust(%L)', :'other'), 'LZ003', null, 'and never those of another');
select throws_ok($$select quarantine.actor_trust('{"key": "00"}')$$, 'LZ001', null, 'an unknown key gets nothing');

select * from finish();
