select plan(17);

select fixture.open_console();
select fixture.upload('{"name": "a", "folder": "case-1", "metadata": {"a": "1", "b": "2"}}') as id \gset
select fixture.pass(:'id');
select sha256(secret::bytea) as link from quarantine.create_link(:'id', 60, fixture.caller()) \gset
prepare change as select quarantine.change(:'id', $1, null, $2);

select is(
    quarantine.change(:'id', '{"name": "b", "metadata": {"a": null, "c": "3"}}')::jsonb -> 'metadata',
    '{"b": "2", "c": "3"}', 'metadata is merged'
);
select is(
    array[fixture.listed('{"metadata": {"a": "1"}}'), fixture.listed('{"metadata": {"c": "3"}}')], '{null, b}',
    'and lists follow it'
);
select is(payload #> '{data, changed}', '["metadata", "name"]', 'the event says what changed, without the values')
from fixture.events
where payload ->> 'type' = 'file.changed';
select throws_ok(format('execute change(%L, null)', changes), code, null, 'refused: ' || left(changes, 40))
from (
    values ('{"size_bytes": 1}', 'LZ030'), ('{"metadata": {"n": 1}}', 'LZ017'), ('{"metadata": {"a b": "1"}}', 'LZ017'),
    ('{"metadata": []}', 'LZ017'), (format('{"metadata": {"a": "%s"}}', repeat('x', 256)), 'LZ017')
) as bad (changes, code);

select jsonb_set(fixture.caller('alex'), '{claims, folders}', '["case-1"]') as confined \gset
select throws_ok(
    format('execute change(%L, %L)', changes, :'confined'), 'LZ006', null, 'a confined person cannot make ' || changes
) from unnest(array['{"folder": "case-2"}', '{"folder": null}']) as changes;

select fixture.caller('uploader', 'public') as uploader \gset
select throws_ok(format($$execute change('{"name": "c"}', %L)$$, :'uploader'), 'LZ005', null, 'a person needs a role');

select quarantine.place_hold('a lawsuit', p_folder => 'case-1') as hold \gset
select is(quarantine.show(:'id', :'uploader')::jsonb -> 'holds', '[]', 'also to see a hold');
select throws_ok($$execute change('{"folder": "case-2"}', null)$$, 'LZ027', null, 'no file moves out of a hold');
select quarantine.release_hold(:'hold');
execute change('{"folder": "case-2"}', null);
select throws_ok(format('select quarantine.open_link(%L, true)', :'link'), 'LZ042', null, 'a move ends its links');
select throws_ok(
    format($$execute change('{"folder": "case-1"}', %L)$$, :'confined'), 'LZ020', null,
    'and a confined person cannot fetch it back'
);

select quarantine.delete(:'id');
select is((fixture.row(:'id')).metadata, '{}', 'metadata is erased with the name');
select is_empty('table quarantine.metadata_index', 'from the index too');

select * from finish();
