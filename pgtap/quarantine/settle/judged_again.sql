select plan(11);

-- A file whose verdict the upgrade has put down to be judged again, and what a pass with these facts makes of it.
create function pg_temp.again(p_before jsonb, p_facts jsonb, p_meanwhile text default 'select') returns text
language plpgsql as $$
declare
    v_id uuid := fixture.upload();
    v_outcome text;
begin
    perform fixture.pass(v_id, p_before);
    insert into quarantine.rechecks (file_id, generation, scanned_at, definitions, definitions_at, due_at)
    values (v_id, 1, now(), '', '-infinity', now())
    on conflict (file_id) do update set definitions_at = '-infinity', due_at = now();
    execute format(p_meanwhile, v_id);
    select outcome into v_outcome
    from quarantine.claim('w') as claimed, quarantine.settle(to_jsonb(claimed) || fixture.facts(p_facts));
    return concat_ws(
        ' ', v_outcome, (fixture.row(v_id)).reason, case when (fixture.row(v_id)).viewable then 'viewable' end
    );
end;
$$;
select '{"unread": "unsupported_container"}' as unread \gset
insert into quarantine.recheck_detections (paused) values (true);

select is(pg_temp.again('{}', '{}'), 'unchanged viewable', 'it is judged although rechecks are paused');
select is(pg_temp.again('{}', :'unread'), 'skipped unsupported_container', 'a new hold ends its being viewable');
select is(pg_temp.again(:'unread', '{}'), 'clean viewable', 'and an old one can end');
select is(pg_temp.again('{}', fixture.parts('{"signature": "Bad"}')), 'infected malware_detected', 'malware is found');
select is((select count(*) from quarantine.recheck_detections), 1::bigint, 'and counts towards no burst');
select is(
    pg_temp.again(:'unread', '{"unread": "encrypted"}', $$select quarantine.override(%L, 'I know the sender')$$),
    'skipped encrypted viewable', 'a release stands while the file is still held'
);
select is(
    pg_temp.again(
        '{}', '{"media_type": "image/gif"}', $$select quarantine.set_policy('{"denied_types": "image/gif"}')$$
    ),
    'clean viewable', 'a new type fails nothing'
);
select is(
    pg_temp.again('{}', '{}', $$select quarantine.set_policy('{"recheck_after": ""}')$$), 'unchanged viewable',
    'switching rechecks off does not drop it'
);
select is(
    pg_temp.again('{}', '{}', 'update quarantine.rechecks set attempts = 5 where file_id = %L'), 'attempts_exhausted',
    'a verdict that cannot be confirmed is withdrawn'
);

select quarantine.set_policy('{"unscannable": "block"}');
select is(pg_temp.again(:'unread', '{}'), 'clean viewable', 'a blocked file is judged too');
select is_empty(
    'select from quarantine.deletions join quarantine.files on id = file_id where viewable', 'and then keeps its bytes'
);

select * from finish();
