select plan(2);

select feed_test.start();
select quarantine.create_tenant('other');
select chain.bind_logger(session_user::text, 'audit', 'other');
select chain.place_hold('audit', 'A lawsuit');
select quarantine.add_webhook('https://pager.example/', null);
select fixture.file('clean');
-- As version 0.1.0 stored them.
insert into chain.staged overriding user value
select (jsonb_populate_record(staged, jsonb_build_object('tenant', 'default', 'event_id', gen_random_uuid()))).*
from chain.staged where tenant = '_operators';
select feed_test.drain();

select cmp_ok(count(*), '>=', 3::bigint, 'operators'' events are stored under the tenant default')
from chain.events where tenant = 'default' and event_type ~ '^(chain|hold|webhook)\.';
select set_eq(
    $$select item ->> 'type'
    from jsonb_array_elements(
        quarantine.search_events('files', '{}', null, null, fixture.caller()) -> 'items'
    ) as item$$,
    '{key.created, file.uploaded, file.scan_completed}'::text[], 'which reads only its own'
);

select * from finish();
