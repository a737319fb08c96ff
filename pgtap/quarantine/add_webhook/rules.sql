select plan(10);

create function pg_temp.add(p_arguments text) returns text language sql as $$
    select chain_test.refusal(format('select quarantine.add_webhook(%s)', p_arguments));
$$;

select is(pg_temp.add($$'http://127.0.0.1:9/a', 'default'$$), 'accepted', 'plain HTTP is for loopback');
select is(pg_temp.add($$'http://localhost.example/', 'default'$$), 'LZ910', 'and no other host');
select is(pg_temp.add($$'http://app:3000/', 'default', p_allow_http => true$$), 'accepted', 'unless it is asked for');
select is(pg_temp.add($$'https://me:pw@receiver.example/', 'default'$$), 'LZ910', 'a URL holds no login');
select is(pg_temp.add($$'https://receiver.example/', 'nobody'$$), 'LZ910', 'the tenant exists');
select is(pg_temp.add($$'https://receiver.example/', 'default', '{file.upload}'$$), 'LZ910', 'types are known');
select is(pg_temp.add($$'https://receiver.example/', 'default', p_after => 'then'$$), 'LZ050', 'the cursor is one');

select feed_test.webhook() as id \gset
select is(
    payload -> 'data',
    '{"origin": "https://receiver.example", "types": [], "for_operators": false}',
    'the event has neither the secret nor the rest of the URL'
)
from fixture.events where payload ->> 'resource' = 'webhook/' || :'id';

select throws_ok('select quarantine.remove_webhook(gen_random_uuid())', 'LZ910');
set role lazaretto_api;
select throws_ok($$select quarantine.add_webhook('https://receiver.example/', 'default')$$, '42501');

select * from finish();
