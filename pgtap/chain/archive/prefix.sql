select plan(9);

select chain_test.healthy();
select is(chain.archive('audit', 1, 0), 0::bigint, 'young rows stay');

select chain.append('audit', chain_test.numbered(4, '{"resource": "held"}'));
select chain.append('audit', jsonb_agg(chain_test.numbered(number))) from generate_series(5, 8) as number;
select chain_test.verify('tail'), chain_test.anchor();
select chain.append('audit', chain_test.numbered(9));
select throws_ok(
    $$select chain.place_hold('audit', 'The case of the invoice', 'Default', 'held')$$,
    'LC007', null, 'a hold on nothing is refused'
);
select chain.place_hold('audit', 'The case of the invoice', p_resource => 'held') as hold \gset
set session_replication_role = replica;
update chain.events set received_at = '2000-01-01' where seq <> 7;
reset session_replication_role;

select is(chain.archive('audit', 1, 0, 2), 2::bigint, 'a batch has a limit');
select is(chain.archive('audit', 1, 0), 1::bigint, 'it stops at the first held row');
select is_empty('select from chain.archiver_work()', 'and there is no work behind that');
select chain.release_hold(:'hold');
select is(chain.archive('audit', 1, 0), 3::bigint, 'or at the first young one, though older ones follow');
select chain.set_retention('audit', '{"archive_after": "0"}');
select is(chain.archive('audit', 1, 0), 2::bigint, 'or at the first that is not verified and anchored');
select is((select max(seq) from chain.archived_events), 8::bigint, 'the rows are in the archive');

select chain_test.verify('tail'), chain_test.anchor(), chain_test.latch();
select is(chain.archive('audit', 1, 0), 0::bigint, 'nothing moves in a breached family');

select * from finish();
