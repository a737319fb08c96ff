select plan(1);

select fixture.digest(quarantine.create_ticket('a', null, null, null, null, fixture.caller()) ->> 'token') as ticket
\gset
update quarantine.tickets set created_at = now() - interval '1 minute', expires_at = now();

select results_eq(
    format('select refusal_state, holders is null from quarantine.identify(%L)', jsonb_build_array(
        jsonb_build_object('key', fixture.digest('unknown')),
        jsonb_build_object('key', :'ticket'),
        jsonb_set(fixture.caller('ann'), '{claims, exp}', to_jsonb(extract(epoch from now()) - 60)),
        jsonb_build_object('link', fixture.digest('unknown')),
        jsonb_set(fixture.caller('ann'), '{claims, exp}', to_jsonb(extract(epoch from now()) + 60))
    )),
    $$values ('LZ001', true), ('LZ040', true), ('LZ003', true), ('LZ042', true), (null, false)$$,
    'each credential that has ended gets its own refusal, and spares the others'
);

select * from finish();
