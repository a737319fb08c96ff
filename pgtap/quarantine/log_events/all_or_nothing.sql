select plan(4);

select id as key, jsonb_build_object('key', fixture.digest(secret)) as logger
from quarantine.create_key('default', 'k', '{log}') \gset
prepare log as select quarantine.log_events($1, array[chain_test.numbered(1)::text, $2], :'logger');

select is(
    chain_test.refusal($$execute log('audit', '{')$$), 'LC003 {"path": "", "index": 2}', 'bad JSON is named by index'
);
select throws_ok($$execute log('files', '{}')$$, 'LC002', null, 'the internal family is closed to keys');
select is(
    quarantine.log_events('audit', array[chain_test.numbered(2)::text], :'logger'), array[chain_test.id(2)],
    'a good batch returns its ids'
);
select is(array_agg(tenant || ' ' || submitter), array['default key:' || :'key'], 'and only it is staged, as the key')
from chain.staged where family = 'audit';

select * from finish();
