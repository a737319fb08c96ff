select plan(9);

select chain_test.start();
select chain.append('audit', chain_test.numbered(number)) from generate_series(1, 3) as number;
select chain_test.emit();
select event_hash as hash from chain.events where seq = 1 \gset
select chain_test.lease('tail', 0) as old, chain_test.lease('family') as old_family \gset

select is(chain_test.lease('tail', 0), null, 'a lease holds, against its own owner too');
update chain.checkpoints set leased_until = clock_timestamp();
select ok(chain.checkpoint_advance(:'old', 1, :'hash'), 'an expired token is good until it has a successor');

update chain.checkpoints set leased_until = clock_timestamp();
select isnt(chain_test.lease('tail', 0), null, 'an expired lease can be taken over');
select chain_test.lease('family');
create temporary table before_the_calls as select * from chain.checkpoints;

select ok(not chain.checkpoint_advance(:'old', 2, :'hash'), 'the old token cannot advance');
select ok(not chain.run_record(:'old', 'database_error'), 'or record a run');
select is(chain.incident_latch(:'old', 'tail', 'wrong_hash', '', 1, 0), null, 'or latch');
select ok(not chain_test.confirm(:'old_family', 2), 'or confirm');
select set_eq('select * from chain.checkpoints', 'select * from before_the_calls', 'no checkpoint has changed');
select is_empty(
    'select 1 from chain.runs union all select 1 from chain.incidents union all
    select 1 from chain.anchors where seq = 2 and confirmed_at is not null', 'and nothing else was written'
);

select * from finish();
