select plan(4);

select jsonb_build_object(
    'key', fixture.digest(quarantine.create_ticket('a', 10, null, null, null, fixture.caller()) ->> 'token')
) as holder \gset

create function pg_temp.hint(p_caller jsonb, p_declared jsonb) returns text
language plpgsql as $$
declare
    v_hint text;
begin
    perform quarantine.admit(jsonb_build_array(jsonb_build_object('caller', p_caller, 'declared', p_declared)));
    return null;
exception when sqlstate 'LZ000' then
    get stacked diagnostics v_hint = pg_exception_hint;
    return v_hint;
end;
$$;

select is(pg_temp.hint(:'holder', '{"size": "11"}'), 'Send a smaller file.', 'a citizen is not sent to an operator');
select unalike(pg_temp.hint(:'holder', '{"folder": "b"}'), '%claim%', 'nor told of claims');
select alike(pg_temp.hint(fixture.caller(), '{"size": "999999999"}'), '%max_upload_bytes%', 'a service is told more');
select throws_like(
    $$select quarantine.create_ticket('a', 0, null, null, null, fixture.caller())$$, 'a ticket''s max_bytes %',
    'the API capitalizes a message, so none starts with the name of a member'
);

select * from finish();
