create or replace function quarantine.release_hold(p_hold_id uuid)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._operator();
    v_hold quarantine.holds;
begin
    lock table quarantine.holds in exclusive mode;
    update quarantine.holds
    set released_by = v_caller.actor, released_at = now()
    where id = p_hold_id and released_at is null
    returning * into v_hold;

    if not found then
        raise exception 'there is no active hold %', p_hold_id
            using errcode = 'LZ910', hint = 'See `lazaretto holds list`.';
    end if;
    perform chain._release_resources(p_hold_id);
    perform quarantine._stage_event(
        v_hold.tenant, v_caller, 'hold.released', 'hold/' || p_hold_id, jsonb_build_object('file_id', v_hold.file_id)
    );
end;
$$;

comment on function quarantine.release_hold is
'Lifts a legal hold. Removals that it kept waiting go ahead.';
