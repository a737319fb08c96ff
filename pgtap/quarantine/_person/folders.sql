select plan(6);

select fixture.file('clean'), fixture.upload('{"folder": "case-2"}');
create function pg_temp.seen(p_claims jsonb) returns int language sql as $$
    select json_array_length(quarantine.list(
        null, null, null, null, null, null, fixture.caller() || jsonb_build_object('claims', '{"sub": "k"}' || p_claims)
    ) -> 'items')
$$;

select is(pg_temp.seen('{}'), 2, 'a tenant that does not confine shows every folder');
select throws_ok($$select pg_temp.seen('{"folders": ["case-1"]}')$$, 'LZ003', null, 'and refuses the claim');

select quarantine.set_tenant('default', '{"folders_claim": "folders"}');
select is(pg_temp.seen('{"folders": ["case-1"]}'), 1, 'one that confines shows the folders listed');
select is(pg_temp.seen('{}'), 0, 'and none without the claim');
select is(pg_temp.seen('{"folders": null}'), 0, 'or for a null');
select is(pg_temp.seen('{"folders": ["*"]}'), 2, 'a star stands for all');

select * from finish();
