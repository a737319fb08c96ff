select plan(13);

select is(chain_test.faulty_path(chain_test.event() - 'actor'), '/actor', 'a required field');
select is(chain_test.faulty_path(chain_test.event('{"tenant": "other"}')), '/tenant', 'a key outside the family');
select is(chain_test.faulty_path(chain_test.event('{"type": 7}')), '/type', 'a number for a string');
select is(chain_test.faulty_path(chain_test.event('{"type": ""}')), '/type', 'an empty string');
select is(chain_test.faulty_path(chain_test.event('{"data": []}')), '/data', 'an array for an object');
select is(chain_test.faulty_path(chain_test.event('{"event_id": "77"}')), '/event_id', 'an id that is no UUID');
select is(chain_test.faulty_path('[]'), '', 'something that is no object');
select is(
    chain_test.refusal($$select chain.log_batch('audit', jsonb_build_array(chain_test.event(), '{}'::jsonb))$$),
    'LC003 {"path": "/type", "index": 2}', 'a batch names the event'
);
select throws_ok($$select chain.log('files', chain_test.event())$$, 'LC002', null, 'nobody writes to files');
select throws_ok($$select chain.log('audits', chain_test.event())$$, 'LC001', null, 'an unknown family');
select throws_ok(
    $$select chain._stage_system_event('invoice.approved', 'invoice/77', '{}')$$, 'LC003', null, 'nor any type'
);
select is_empty($$select id from chain.staged where family = 'audit'$$, 'none of them staged anything');

select chain.log('audit', chain_test.event('{"data": null, "event_id": null}'));
select is(
    (select payload from chain.staged where family = 'audit'), chain_test.event(), 'a null field counts as left out'
);

select * from finish();
