select plan(2);

select fixture.file('clean') as file, fixture.file('clean') as held \gset
select quarantine.open(id, false, fixture.caller('long ago')) from quarantine.files;
update quarantine.downloads set first_at = now() - interval '20 years', last_at = now() - interval '20 years';
select quarantine.open(:'file', false, fixture.caller('today')), quarantine.place_hold('A lawsuit', :'held');

select quarantine.expire();
select is((select count(*) from quarantine.downloads), 3::bigint, 'downloads are kept as long as their events');
select chain.set_retention('files', '{"purge_after": "15 years"}'), quarantine.expire();
select set_eq(
    'select file_id::text || actor from quarantine.downloads', array[:'file' || 'today', :'held' || 'long ago'],
    'and no longer, unless they are under a hold'
);

select * from finish();
