select plan(4);

select '{"identity": "1", "name": "a.txt", "size": 5}'::jsonb as item \gset
select jsonb_build_array(
    :'item'::jsonb || jsonb_build_object('object_key', object_key, 'stored_sha256', fixture.digest('hello'))
) as items
from quarantine.begin_imports('default', jsonb_build_array(:'item'::jsonb)) \gset
select quarantine.finish_imports('default', :'items') as id \gset

select ok(bulk and scan_status = 'pending', 'the file waits behind live uploads') from fixture.row(:'id');
select is_empty('select * from quarantine.deletions', 'its object is no longer to be removed');
select is(quarantine.finish_imports('default', :'items'), :'id', 'finishing again gives the same file');
select is(file_id, :'id', 'and so does beginning again') from quarantine.begin_imports('default', :'items');

select * from finish();
