select plan(7);

select fixture.file('clean') as file \gset
create function pg_temp.allowed(p_file uuid, p_role text) returns text[] language sql as $$
    select array(
        select call from unnest('{reject, accept, mark_reviewed, rescan}'::text[]) as call
        where chain_test.refusal(
            format('select quarantine.%s(%L, null, %L)', call, p_file, fixture.caller('kim', p_role))
        ) <> 'LZ005'
    )
$$;

select is(pg_temp.allowed(:'file', 'citizen'), '{}', 'a person with no role decides nothing');
select is(pg_temp.allowed(:'file', 'auditor'), '{}', 'nor does an auditor');
select lives_ok(
    format('select quarantine.open(%L, false, %L)', :'file', fixture.caller('kim', 'citizen')),
    'a download needs no role'
);
select is(pg_temp.allowed(:'file', 'caseworker'), '{reject, accept, mark_reviewed}', 'a caseworker reviews');

select quarantine.set_tenant('default', '{"role_names": {"supervisor": ["team-lead", "manager"]}}');
select is(
    pg_temp.allowed(:'file', 'manager'), '{reject, accept, mark_reviewed, rescan}', 'a tenant names its own roles'
);
select is(pg_temp.allowed(:'file', 'supervisor'), '{}', 'which replace our name');
select throws_like(
    $$select quarantine.set_tenant('default', '{"role_names": {"chief": ["x"]}}')$$, 'only caseworker, %',
    'for our roles'
);

select * from finish();
