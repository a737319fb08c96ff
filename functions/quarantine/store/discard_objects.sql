create or replace function quarantine.discard_objects(p_object_keys text[])
returns setof text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._operator();
    v_key text;
begin
    if exists (select from quarantine.holds where released_at is null) then
        raise exception 'a legal hold is active, and a stray object may belong under it'
            using errcode = 'LZ027', hint = 'Adopt the objects instead, or release the holds first.';
    end if;
    for v_key in select object_key from quarantine.stray_objects(p_object_keys) loop
        insert into quarantine.deletions (object_key, cause, due_at) values (v_key, 'stray', now())
        on conflict (object_key) do update set cause = excluded.cause, due_at = excluded.due_at;
        perform quarantine._stage_event(
            chain._operators_tenant(), v_caller, 'object.discarded', 'object/' || v_key, '{}'
        );
        return next v_key;
    end loop;
end;
$$;

comment on function quarantine.discard_objects is
'Queues stray objects for removal, and returns their keys. Refuses while any legal hold is active.';
