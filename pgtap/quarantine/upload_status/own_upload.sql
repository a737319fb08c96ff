select plan(3);

select file_id as id from quarantine.begin_upload(5, '{}', null, fixture.caller('alex')) \gset
select quarantine.add_part(:'id', 0, object_key, 2, fixture.digest('he'), fixture.caller('alex'))
from quarantine.reserve_part(:'id', 0, fixture.caller('alex'));
prepare status as select quarantine.upload_status(:'id', fixture.caller($1));

select is((quarantine.upload_status(:'id', fixture.caller('alex'))).received, 2::bigint, 'it gives the offset');
select throws_ok($$execute status('sam')$$, 'LZ043', null, 'only to whoever began the upload');
update quarantine.uploads set expires_at = now();
select throws_ok($$execute status('alex')$$, 'LZ044', null, 'and only until it expires');

select * from finish();
