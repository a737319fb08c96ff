select plan(6);

select jsonb_build_object('key', fixture.digest(ticket ->> 'token')) as ticket
from quarantine.create_ticket('case-1', 5, null, null, null, fixture.caller('alex')) as ticket \gset
prepare upload as select file from quarantine.register(quarantine._object_key(), $1, fixture.digest(''), $2, :'ticket');

select throws_ok($$execute upload(6, '{}')$$, 'LZ013', null, 'a ticket limits the size');
select throws_ok($$execute upload(5, '{"folder": "case-2"}')$$, 'LZ006', null, 'and the folder');
execute upload(5, '{}');
select is(array_agg(folder || ' ' || uploaded_by), '{case-1 alex}', 'its maker is the uploader') from quarantine.files;
select throws_ok($$execute upload(5, '{}')$$, 'LZ041', null, 'by default it is good for one file');
select throws_ok(
    format($$select quarantine.create_ticket('case-1', null, null, null, null, %L)$$, :'ticket'), 'LZ002', null,
    'a ticket makes no tickets'
);
select throws_ok(
    $$select quarantine.create_ticket('case-1', null, null, null, 86401, fixture.caller())$$, 'LZ030', null,
    'and lasts at most a day'
);

select * from finish();
