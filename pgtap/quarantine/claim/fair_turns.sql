select plan(8);

select fixture.tenant('slow') as slow, fixture.tenant('quick') as quick \gset
select count(fixture.upload_as(:'slow')) from generate_series(1, 12);
select count(fixture.upload_as(:'quick')) from generate_series(1, 12);
create function fixture.turns(p_slots int, p_ahead int = 0, p_running jsonb = '{}', p_waiting text[] = '{}')
returns text language sql as $$
    select string_agg(left(tenant, 1), '')
    from quarantine.claim('w', p_slots, true, null, p_ahead, p_running, p_waiting)
$$;

select is(fixture.turns(4), 'sqsq', 'tenants that have had nothing take turns');
select quarantine._count_scan_time(jsonb_agg(jsonb_build_object(
    'file_id', id, 'seconds', case tenant when 'slow' then 2 else 0.01 end
))) from quarantine.files;
select is(fixture.turns(3), 'qqq', 'turns go by scanner time, not by files');
select is(fixture.turns(1, 0, '{"quick": 60}'), 's', 'and running scans count');
select is(fixture.turns(0, 1, '{}', '{slow}'), 'q', 'a full worker takes a file that goes before those it holds');
select is(fixture.turns(0, 1, '{}', '{quick}'), null, 'but no other');
select ok(quarantine._leaves_a_slot('slow'), 'slow files leave a slot free');

update quarantine.files set bulk = true where tenant = 'quick';
select is(fixture.turns(2), 'ss', 'live uploads go before anyone''s bulk work');

select count(fixture.upload_as(fixture.tenant('t' || n))) from generate_series(1, 12) as n;
select count(fixture.turns(1)) from generate_series(1, 16);
select is_empty(
    $$select tenant from quarantine.files where tenant like 't%' and claim_token is null$$,
    'with more tenants than one claim looks at, each is reached'
);

select * from finish();
