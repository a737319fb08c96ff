create or replace function quarantine.place_hold(
    p_reason text,
    p_file_id uuid default null,
    p_folder text default null,
    p_tenant text default 'default'
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._operator();
    v_tenant text := p_tenant;
    v_hold_id uuid;
    v_rule text;
begin
    lock table quarantine.holds in exclusive mode;
    -- See _lock_out_new_holds.
    update quarantine.policy set only_row = true where only_row;
    if p_file_id is not null then
        v_tenant := (quarantine._find_file(p_file_id, v_caller)).tenant;
    end if;

    insert into quarantine.holds (tenant, file_id, folder, reason, placed_by, covers_all_events)
    values (v_tenant, p_file_id, p_folder, coalesce(trim(p_reason), ''), v_caller.actor, false)
    returning id into v_hold_id;
    perform quarantine._hold_events();

    perform quarantine._stage_event(v_tenant, v_caller, 'hold.placed', 'hold/' || v_hold_id, jsonb_build_object(
        'file_id', p_file_id, 'reason_sha256', chain._digest(trim(p_reason))
    ));
    return v_hold_id;
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LZ910');
    raise;
end;
$$;

comment on function quarantine.place_hold is
'Places a legal hold on one file, or on every file that is or will be in one folder of a tenant. Returns its id.';
