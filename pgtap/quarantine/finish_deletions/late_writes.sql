select plan(3);

create function pg_temp.upload() returns uuid
language sql as $$
    select (quarantine.add_part(file_id, 0, object_key, 5, fixture.digest('hello'), fixture.caller())).file_id
    from quarantine.begin_upload(5, '{}', null, fixture.caller()), quarantine.reserve_part(file_id, 0, fixture.caller())
$$;

select pg_temp.upload() as file \gset
select fixture.claim(:'file') ->> 'object_key' as lapsed \gset
select fixture.pass(:'file', jsonb_build_object('part_digests', fixture.digest('hello')));
select (quarantine.begin_upload(5, '{}', null, fixture.caller())).file_id as cancelled \gset
select object_key as reserved from quarantine.reserve_part(:'cancelled', 0, fixture.caller()) \gset
select quarantine.cancel_upload(:'cancelled', fixture.caller());
select quarantine.finish_deletions(array(select quarantine.claim_deletions()));

select is_empty('select quarantine.claim_deletions()', 'nothing more is due for now');
update quarantine.deletions set due_at = due_at - interval '1 day';
select array(select quarantine.claim_deletions()) as again \gset
select set_eq(
    format('select unnest(%L::text[])', :'again'),
    array[:'lapsed', :'reserved'],
    'what a frozen worker or server may have written since is removed again after a day'
);
select quarantine.finish_deletions(:'again');
select is_empty('select * from quarantine.deletions', 'and no third time');

select * from finish();
