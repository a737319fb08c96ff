select plan(4);

select fixture.open_console(), chain_test.healthy(), chain_test.latch();
select family from jsonb_array_elements(quarantine.console_chain(fixture.at_console('auditor'))::jsonb) as family
where family ->> 'family' = 'audit' \gset

select is(jsonb_path_query_array(:'family', '$.anchors[*].seq'), '[2, 1]', 'the newest anchor comes first');
select is(:'family'::jsonb #>> '{incidents, 0, kind}', 'wrong_hash', 'incidents are listed');
select ok(strpos(:'family', 'seq 2') = 0, 'without their evidence');
select throws_ok(
    $$select quarantine.console_chain(fixture.at_console('caseworker'))$$, 'LZ005', null, 'a caseworker may not look'
);

select * from finish();
