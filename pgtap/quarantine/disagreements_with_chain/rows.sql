select plan(2);

select fixture.file('infected') as released, fixture.file('clean') as lost, fixture.file('clean') as untold \gset
select fixture.file('skipped'), fixture.upload(), quarantine.delete(fixture.file('clean'));
select chain_test.install();
update chain.epochs set state = 'active';
select chain_test.drain(), fixture.file('error');
select is_empty('select from quarantine.disagreements_with_chain()', 'honest rows agree, chained or still staged');

set session_replication_role = replica;
update quarantine.files set scan_status = 'clean', reason = null, signature = null where id = :'released';
delete from quarantine.files where id = :'lost';
delete from chain.events where resource = 'file/' || :'untold';
select set_eq(
    'select finding || file_id from quarantine.disagreements_with_chain()',
    array['row_disagrees_with_chain' || :'released', 'event_without_row' || :'lost', 'row_without_event' || :'untold'],
    'a changed row, a lost row and a row without history are found'
);

select * from finish();
