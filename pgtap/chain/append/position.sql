select plan(5);

select chain_test.install(4);
select throws_ok($$select chain.append('audit', chain_test.event())$$, 'LC006', null, 'it needs an active epoch');
select chain_test.anchor();

create temporary table first_call as
select * from chain.append('audit', (select jsonb_agg(chain_test.numbered(n)) from generate_series(1, 40) as n));

select set_eq(
    'select * from first_call', 'select event_id, instance_id, epoch, shard, seq, event_hash::bytea from chain.events',
    'each event has its position at once'
);
select is((select count(distinct shard) from first_call), 4::bigint, 'on every shard');
select results_eq(
    $$select * from chain.append('audit', chain_test.numbered(7))$$,
    'select * from first_call where event_id = chain_test.id(7)', 'a replay gets the same position'
);
select is((select sum(seq) from chain.heads), 40::numeric, 'and adds nothing');

select * from finish();
