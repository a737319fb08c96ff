select plan(5);

select fixture.file('infected') as bad, fixture.file('clean') as good \gset
select fixture.upload() as pending \gset

select ok(quarantine.record_refused_download(:'bad', fixture.caller('alex')), 'a blocked file''s refusal is recorded');
select ok(not quarantine.record_refused_download(:'bad', fixture.caller('alex')), 'once a minute');
select ok(quarantine.record_refused_download(:'bad', fixture.caller('sam')), 'for each actor');
select ok(not bool_or(quarantine.record_refused_download(id, fixture.caller())), 'but only for a blocked file')
from unnest(array[:'good', :'pending']::uuid[]) as id;
update quarantine.refused_downloads set recorded_at = now() - interval '61 seconds';
select quarantine.record_refused_download(:'bad', fixture.caller('alex'));
select is(count(*), 3::int8, 'each is an event') from fixture.events where payload ->> 'type' = 'file.download_refused';

select * from finish();
