select plan(11);

select fixture.file('skipped') as file, fixture.caller('sue', 'supervisor') as sue \gset
select quarantine.refuse(:'file', ' not asked for ', null, :'sue') as refused \gset

select is(:'refused'::jsonb -> 'refusal' #- '{at}', '{"by": "sue", "reason": "not asked for"}', 'it says who and why');
select matches(:'refused'::jsonb ->> 'message', '^A supervisor refused this file\. ', 'the uploader is told');
select is(
    quarantine.refuse(:'file', 'again', null, fixture.caller('tom', 'admin'))::jsonb, :'refused'::jsonb,
    'a second refusal does not replace the first'
);
select is(fixture.story(:'file'), 'uploaded scan_completed refused', 'there is one event');
select is_empty($$select from fixture.events where payload::text like '%asked for%'$$, 'without the reason');
select throws_ok(format($$select quarantine.override(%L, 'checked by hand')$$, :'file'), 'LZ025', null, 'no release');
select throws_ok(format('select quarantine.rescan(%L)', :'file'), 'LZ022', null, 'no rescan');
select is_empty($$select quarantine.rescan_matching('skipped')$$, 'not in bulk either');
select throws_ok(format('select quarantine.unlock_key(%L, %L)', :'file', :'sue'), 'LZ060', null, 'no unlocking');
select ok(not quarantine._may_recheck(fixture.row(:'file')), 'and no recheck');
select quarantine.delete(:'file');
select is((fixture.row(:'file')).refusal_reason, null, 'deleting erases the reason');

select * from finish();
