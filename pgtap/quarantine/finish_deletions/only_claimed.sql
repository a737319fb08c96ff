select plan(1);

select fixture.file('infected');
select quarantine.finish_deletions(array(select object_key from quarantine.files));

select is((select count(*) from quarantine.deletions), 1::int8, 'a scanner cannot make an expiry be forgotten');

select * from finish();
