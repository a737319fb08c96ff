select plan(7);

select feed_test.start();
select fixture.tenant('tax') as tax \gset
select jsonb_build_object('key', fixture.digest(secret)) as reader
from quarantine.create_key('default', 'reader', '{read}') \gset
select quarantine.record_refused_download(fixture.file('infected'), fixture.caller());
select quarantine.log_events('audit', array[chain_test.event(jsonb_build_object('type', type))::text], caller)
from (values ('made.by_default', fixture.caller()), ('made.by_tax', :'tax')) as events (type, caller);
select quarantine.add_webhook('https://siem.example/', 'default', p_family => 'audit');
select feed_test.drain();
create function fixture.types(p_family text) returns jsonb language sql as $$
    select jsonb_path_query_array(quarantine.feed(null, null, fixture.caller(), p_family)::jsonb, '$.items[*].type')
$$;

select ok(not fixture.types(null) ?| '{file.download_refused, key.created}', 'without a family nothing new comes');
select ok(fixture.types('files') ?& '{file.uploaded, file.download_refused, key.created}', 'with one, all of it');
select ok(fixture.types('files') ? 'webhook.added', 'also that an endpoint now follows a family');
select is(fixture.types('audit'), '["made.by_default"]', 'but only the tenant''s own');
select throws_ok(
    format($$select quarantine.feed(null, null, %L, 'audit')$$, :'reader'), 'LZ002', null, 'it needs the scope audit'
);
select throws_ok($$select fixture.types('nothing')$$, 'LC001', null, 'and a family that exists');
select throws_ok(
    $$select quarantine.feed(feed_test.page() ->> 'next', null, fixture.caller(), 'audit')$$, 'LZ050', null,
    'a cursor belongs to one family'
);

select * from finish();
