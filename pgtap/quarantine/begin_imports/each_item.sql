select plan(3);

create temporary table begun as
select * from quarantine.begin_imports('default', '[
    {"identity": "1", "name": "a.txt", "size": 5}, {"identity": "2", "name": "empty.txt", "size": 0}
]');

select set_eq(
    'select object_key is not null, refusal from begun', $$values (true, null), (false, 'the file is empty')$$,
    'a refused item does not stop the others'
);
select set_eq(
    $$select object_key::text from quarantine.deletions where cause = 'stray' and due_at > now()$$,
    'select object_key from begun where refusal is null', 'the key is queued for removal, in case the import is killed'
);
select throws_ok($$select quarantine.begin_imports('nobody', '[]')$$, 'LZ910', null, 'the tenant must exist');

select * from finish();
