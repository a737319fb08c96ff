select plan(8);

select '{"media_type": "text/csv", "type_names": {"text/csv": ["application/csv", "text/plain"]}}' as csv \gset
create function pg_temp.under(p_policy jsonb, p_facts jsonb) returns text language sql as $$
    select quarantine.set_policy('{"allowed_types": "", "denied_types": ""}' || p_policy);
    select fixture.judged(p_facts);
$$;

select is(pg_temp.under('{"allowed_types": "text/csv"}', :'csv'), 'clean', 'a type matches by its own name');
select is(pg_temp.under('{"allowed_types": "application/csv"}', :'csv'), 'clean', 'an alias');
select is(pg_temp.under('{"allowed_types": "text/plain"}', :'csv'), 'clean', 'or a parent');
select is(
    pg_temp.under('{"allowed_types": "application/*"}', :'csv'), 'failed file_type_denied', 'a star follows no alias'
);

select fixture.parts('{"media_type": "text/plain"}', '{"media_type": "image/gif"}') as archive \gset
select is(pg_temp.under('{"allowed_types": "text/plain"}', :'archive'), 'clean', 'an allow list is for the file alone');
select is(
    pg_temp.under('{"denied_types": "image/*"}', :'archive'), 'failed file_type_denied in 2', 'a deny list is not'
);

select id as stored from quarantine.files where viewable limit 1 \gset
select quarantine.rescan(:'stored');
select is(
    fixture.pass(:'stored', :'archive'::jsonb || '{"media_type": "image/png"}'), 'clean', 'neither fails a stored file'
);
select is((fixture.row(:'stored')).media_type, 'image/png', 'which gets its new type');

select * from finish();
