select plan(7);

select fixture.open_console();
create function fixture.signed_in(p_seconds int) returns jsonb language sql as $$
    select jsonb_build_object('session', fixture.digest(secret)) from quarantine.open_session(
        fixture.at_console('caseworker', jsonb_build_object('exp', extract(epoch from now()) + p_seconds)) -> 'console'
    )
$$;
select fixture.signed_in(86400) as one, fixture.signed_in(600) as other, fixture.signed_in(-1) as expired \gset
prepare page (jsonb) as select quarantine.console_session($1) ->> 'actor';

select results_eq(format('execute page(%L)', :'one'), '{caseworker}'::text[], 'a session stands for its person');
select ok((select max(expires_at) <= now() + interval '1 hour' from quarantine.sessions), 'for an hour at most');
select throws_ok(format('execute page(%L)', :'expired'), 'LZ003', null, 'and no longer than the token');

select quarantine.end_session(decode(:'one'::jsonb ->> 'session', 'hex'));
select throws_ok(format('execute page(%L)', :'one'), 'LZ003', null, 'signing out ends it');
select results_eq(
    format('select refusal_state from quarantine.identify(%L)', jsonb_build_array(:'one'::jsonb, :'other'::jsonb)),
    '{LZ003, null}'::text[], 'with its transfers, and leaves the person''s other sessions'
);
select quarantine.expire();
select is((select count(*) from quarantine.sessions), 1::int8, 'the claims of an expired session are forgotten');
select quarantine.set_tenant('default', '{"jwks_url": "http://localhost/new"}');
select throws_ok(format('execute page(%L)', :'other'), 'LZ003', null, 'new keys end the tenant''s sessions');

select * from finish();
