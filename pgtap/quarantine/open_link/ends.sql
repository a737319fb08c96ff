select plan(5);

select fixture.file('clean') as id \gset
create function fixture.link(p_file_id uuid) returns bytea language sql as $$
    select sha256(secret::bytea) from quarantine.create_link(p_file_id, 60, fixture.caller('alex'))
$$;
select fixture.link(:'id') as link, fixture.link(:'id') as old \gset
prepare open as select quarantine.open_link($1, false);

select is((quarantine.open_link(:'link', true)).object_key, null, 'asking for headers gives no object');
select is((quarantine.open_link(:'link', false)).object_key, (fixture.row(:'id')).object_key::text, 'a download does');
select is(quarantine.downloaders(:'id') #>> '{items, 0, actor}', 'alex', 'whoever made the link is the downloader');
update quarantine.links set created_at = now() - interval '61 seconds', expires_at = now() - interval '1 second'
where secret_sha256 = :'old';
select throws_ok(format('execute open(%L)', :'old'), 'LZ042', null, 'a link ends when it expires');
select quarantine.rescan(:'id'), fixture.pass(:'id');
select throws_ok(format('execute open(%L)', :'link'), 'LZ042', null, 'and with a rescan, even a clean one');

select * from finish();
