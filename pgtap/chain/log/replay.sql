select plan(6);

select chain_test.start();
select chain.log('audit', chain_test.numbered(1, '{"occurred_at": "2026-01-01T12:00:00Z"}'));

select is(
    chain_test.refusal($$select chain.log('audit', chain_test.numbered(1))$$),
    'LC005 {"path": "/event_id", "index": 1}', 'other content under a staged id is refused'
);
select chain.log('audit', chain_test.numbered(1, '{"occurred_at": "2026-01-01T13:00:00+01:00"}'));
select chain_test.drain();
select chain.log('audit', chain_test.numbered(1, '{"occurred_at": "2026-01-01T12:00:00Z"}'));
select chain_test.drain();

select is((select count(*) from chain.events), 1::bigint, 'replays are absorbed, in one batch and in the next');
select is((select backlog + parked from chain.status where family = 'audit'), 0::bigint, 'and leave nothing behind');
select throws_ok($$select chain.log('audit', chain_test.numbered(1))$$, 'LC005', null, 'a chained id is taken');
select is(
    chain_test.refusal($$select chain.log_batch('audit', jsonb_build_array(
        chain_test.numbered(2), chain_test.numbered(2, '{"actor": "sam"}')
    ))$$),
    'LC005 {"path": "/event_id", "index": 2}', 'so is one used earlier in the batch'
);

set session_replication_role = replica;
with moved as (delete from chain.events returning *) insert into chain.archived_events select * from moved;
select throws_ok($$select chain.log('audit', chain_test.numbered(1))$$, 'LC005', null, 'and an archived one');

select * from finish();
