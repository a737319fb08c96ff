select plan(6);

select id as key, jsonb_build_object('key', fixture.digest(secret)) as caller, fixture.file('clean') as file
from quarantine.create_key('default', 'k', '{upload, read}') \gset
select sha256(secret::bytea) as link from quarantine.create_link(:'file', null, :'caller') \gset
select jsonb_build_object('key', fixture.digest(ticket ->> 'token')) as ticket
from quarantine.create_ticket('case-1', null, null, null, null, :'caller') as ticket \gset
select quarantine.revoke_key(:'key');

select throws_ok(format('select quarantine.show(%L, %L)', :'file', :'caller'), 'LZ001', null, 'the key stops working');
select throws_ok(format('select quarantine.open_link(%L, false)', :'link'), 'LZ042', null, 'and so do its links');
select throws_ok(format($$select quarantine.admit('[{"caller": %s}]')$$, :'ticket'), 'LZ001', null, 'and its tickets');
select is(quarantine.show(:'file', fixture.caller()) ->> 'id', :'file', 'other keys still work');
select throws_ok(format('select quarantine.revoke_key(%L)', :'key'), 'LZ910', null, 'a key is revoked only once');
select is(array_agg(payload ->> 'resource'), array['key/' || :'key'], 'with one event')
from fixture.events where payload ->> 'type' = 'key.revoked';

select * from finish();
