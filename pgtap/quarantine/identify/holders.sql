select plan(4);

select 'key:' || id as key from quarantine.api_keys \gset
select fixture.digest(quarantine.create_ticket('a', null, null, null, null, fixture.caller()) ->> 'token') as ticket
\gset
select fixture.digest(secret) as link from quarantine.create_link(fixture.file('clean'), null, fixture.caller()) \gset
select fixture.open_console();

create function pg_temp.holders(p_credential jsonb) returns text[]
language sql as $$ select holders from quarantine.identify(jsonb_build_array(p_credential)) $$;

select is(pg_temp.holders(fixture.caller('ann')), array['tenant:default', :'key'], 'a key, for whomever it acts');
select is(
    pg_temp.holders(jsonb_build_object('key', :'ticket')),
    array['tenant:default', :'key', (select 'ticket:' || id from quarantine.tickets)],
    'a ticket counts against the key that minted it'
);
select is(
    pg_temp.holders(jsonb_build_object('link', :'link')),
    array['tenant:default', :'key', (select 'link:' || id from quarantine.links)],
    'and so does a link'
);
select is(
    pg_temp.holders(fixture.at_console('auditor')),
    array['tenant:default', 'console:default/auditor'],
    'a person at the console stands in the place of a key'
);

select * from finish();
