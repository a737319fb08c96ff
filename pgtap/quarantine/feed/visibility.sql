select plan(4);

select feed_test.start();
select fixture.file('infected') as infected, fixture.upload('{"folder": "case-2"}') as elsewhere \gset
select feed_test.drain();

select quarantine.feed(null, null, fixture.caller('sam', 'admin')) as page \gset
select is(
    array(select jsonb_object_keys(:'page'::jsonb #> '{items, 0}') order by 1),
    '{actor, cursor, data, file_id, id, timestamp, type}',
    'an item has these members'
);
select results_eq(
    format($$select item -> 'data' ? 'signature' from jsonb_array_elements(%L::jsonb -> 'items') as item
    where item ->> 'type' = 'file.malware_detected'$$, :'page'),
    'values (false)',
    'not even an admin gets a signature name'
);

select quarantine.set_tenant('default', '{"folders_claim": "folders"}');
create function pg_temp.seen_in(p_folders jsonb) returns jsonb language sql as $$
    select jsonb_path_query_array(
        quarantine.feed(null, null, jsonb_set(fixture.caller('kim'), '{claims, folders}', p_folders))::jsonb,
        '$.items[*].file_id'
    );
$$;
select is(pg_temp.seen_in('["case-2"]'), jsonb_build_array(:'elsewhere'), 'a confined actor sees only those folders');
select is(pg_temp.seen_in('[]'), '[]', 'and with no folder, nothing');

select * from finish();
