create or replace function chain.acknowledge_objects(
    p_object_ids bigint[],
    p_reason text
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_reason text := chain._justification('reason', p_reason);
    v_missing bigint;
    v_object chain.foreign_objects;
begin
    select wanted into v_missing from unnest(p_object_ids) as wanted
    where not exists (select from chain.foreign_objects where object_id = wanted);
    if found then
        raise exception 'there is no foreign object %', v_missing
            using errcode = 'LC016', hint = '`lazaretto incidents objects` shows them.';
    end if;

    for v_object in
        update chain.foreign_objects
        set acknowledged_at = clock_timestamp(), acknowledged_by = session_user, reason = v_reason
        where object_id = any(p_object_ids) and acknowledged_at is null
        returning *
    loop
        perform chain._stage_system_event(
            'chain.object_acknowledged', 'foreign-object/' || v_object.object_id, jsonb_build_object(
                'family', v_object.family, 'path_sha256', chain._digest(v_object.path), 'version', v_object.version,
                'reason_sha256', chain._digest(v_reason)
            )
        );
    end loop;
end;
$$;

comment on function chain.acknowledge_objects(bigint[], text) is
'Accepts that these object versions stay in the store. Later runs and audits report them, and raise no alarm.';
