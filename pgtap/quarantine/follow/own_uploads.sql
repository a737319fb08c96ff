select plan(3);

select jsonb_build_object('key', fixture.digest(secret)) as uploader
from quarantine.create_key('default', 'k', '{upload}') \gset
select file ->> 'id' as own from quarantine.register('files/own', 5, fixture.digest('hello'), '{}', :'uploader') \gset

select is(quarantine.follow(:'own', :'uploader') ->> 'scan_status', 'pending', 'a key follows its own upload');
select throws_ok(
    format('select quarantine.follow(%L, %L)', fixture.upload(), :'uploader'), 'LZ002', null, 'but not another key''s'
);
select is(quarantine.follow(:'own', fixture.caller()) ->> 'id', :'own', 'unless it has the scope read');

select * from finish();
