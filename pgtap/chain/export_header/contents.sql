select plan(5);

select chain_test.aged();
select chain.archive('audit', 1, 0), chain_test.anchor_purge(), chain.purge('audit', 1, 0, 2), chain_test.latch();
select chain.export_header('audit') as header \gset

select ok(:'header'::jsonb @> '{"format": "lazaretto.export.v2", "family": "audit"}', 'it names its format and family');
select is(:'header'::jsonb -> 'anchor_seqs', jsonb_build_object(chain_test.instance(), 3), 'the newest stored anchor');
select ok(:'header'::jsonb -> 'purged' @> '[{"epoch": 1, "shard": 0, "seq": 2}]', 'how far each shard is purged');
select is(:'header'::jsonb #>> '{incidents, 0, kind}', 'wrong_hash', 'and the incidents');
select throws_ok($$select chain.export_header('nothing')$$, 'LC001', null, 'an unknown family is refused');

select * from finish();
