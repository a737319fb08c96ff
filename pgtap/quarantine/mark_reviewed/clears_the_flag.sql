select plan(7);

select fixture.open_console();
select fixture.file('clean') as file \gset
select quarantine.accept(:'file');
select quarantine.rescan(:'file');
prepare mark (int, jsonb) as select quarantine.mark_reviewed(:'file', $1, $2);

select throws_ok($$execute mark(null, fixture.caller('ann'))$$, 'LZ021', null, 'not before the new verdict');
select fixture.pass(:'file', '{"signature": "Bad"}');
select revision from fixture.row(:'file') \gset
select throws_ok('execute mark(null, fixture.caller())', 'LZ004', null, 'it needs a person');
select throws_ok($$execute mark(null, fixture.at_console('auditor'))$$, 'LZ005', null, 'who may decide');
select throws_ok($$execute mark(1, fixture.caller('ann'))$$, 'LZ024', null, 'and has seen this revision');

select quarantine.mark_reviewed(:'file', :revision, fixture.at_console('caseworker'));
select quarantine.mark_reviewed(:'file', null, fixture.at_console('supervisor'));
select ok(acceptance_revoked_at is null and not viewable, 'the flag goes, the block stays') from fixture.row(:'file');
select is(revision, :revision + 1, 'the revision rises once') from fixture.row(:'file');
select results_eq(
    $$select payload ->> 'actor' from fixture.events where payload ->> 'type' = 'file.marked_reviewed'$$,
    '{caseworker}'::text[], 'and one event names the person'
);

select * from finish();
