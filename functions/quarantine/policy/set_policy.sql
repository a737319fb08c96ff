create or replace function quarantine.set_policy(
    p_changes jsonb,
    p_tenant text default null,
    p_may_delete boolean default false
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set intervalstyle = postgres
as $$
declare
    v_caller quarantine.caller := quarantine._operator();
    v_old quarantine.policy;
    v_new quarantine.policy;
    v_tenants text[];
    v_before quarantine.policy[];
    v_past bigint := 0;
    v_rule text;
begin
    select * into v_old from quarantine.policy for update;
    perform quarantine._require_known_settings(p_changes, to_jsonb(v_old) - 'only_row');
    perform chain._require_clear_units('quarantine.policy', p_changes, 'LZ910');
    select array_agg(name order by name), array_agg(quarantine._policy_of(name) order by name) into v_tenants, v_before
    from quarantine.tenants
    where p_tenant is null or name = p_tenant;

    if p_tenant is not null then
        perform quarantine._set_own_settings((quarantine._operator_in(p_tenant)).tenant, p_changes);
    else
        perform quarantine._detect_recovery();
        v_old.removing := (select removing from quarantine.current_policy);
        v_new := jsonb_populate_record(v_old, quarantine._parse_settings(p_changes));
        if quarantine._changed_settings(v_old, v_new) is null then
            return;
        end if;
        perform quarantine._write_policy(v_new);
        update quarantine.store set incarnation_id = id from quarantine.incarnation where incarnation_id <> id;
        perform quarantine._stage_event(
            chain._operators_tenant(), v_caller, 'policy.changed', 'policy', quarantine._changed_settings(v_old, v_new)
        );
    end if;

    for v_index in 1..cardinality(v_tenants) loop
        v_before[v_index].removing := v_old.removing;
        v_past := v_past + quarantine._apply_policy(v_tenants[v_index], v_before[v_index]);
    end loop;
    if v_past > 0 and p_may_delete is not true then
        raise exception 'this keep_files would delete % at once',
            v_past || case v_past when 1 then ' file' else ' files' end
            using errcode = 'LZ910',
                hint = 'Nothing was changed. To agree, pass --yes, or in SQL p_may_delete => true.';
    end if;

    if p_changes ?| '{keep_infected, keep_error}' then
        -- With an older snapshot we could miss a removal that was just queued, and it would keep its old time.
        perform chain._require_read_committed();
        -- Others lock these rows in the order of their files, so taking them one by one could deadlock.
        lock table quarantine.deletions in exclusive mode;
        update quarantine.deletions
        set due_at = quarantine._removal_time(files.tenant, cause, deletions.queued_at)
        from quarantine.files
        where files.id = file_id and files.tenant = any(v_tenants) and p_changes ? ('keep_' || cause) and not begun;
    end if;
    -- After a restore, these objects may be files whose registration was lost. Leave them for reconcile to report.
    if v_new.removing and not v_old.removing then
        delete from quarantine.deletions where object_key = any(array(
            select object_key from quarantine.deletions where cause = 'unregistered' and not begun
            for update skip locked
        ));
    end if;
exception
    when not_null_violation then
        raise exception 'only a keep time or a quota may be null'
            using errcode = 'LZ910', hint = 'Nothing was changed.';
    when integrity_constraint_violation then
        get stacked diagnostics v_rule = constraint_name;
        perform chain._refuse_broken_rule(v_rule, 'LZ910');
    when data_exception then
        raise exception '%', sqlerrm using errcode = 'LZ910', hint = 'Nothing was changed.';
end;
$$;

comment on function quarantine.set_policy is
'Changes the named columns of quarantine.current_policy, or a tenant''s own values for them, all or nothing. Sizes '
'may be text such as 1GiB, and lists may have commas. A keep time may be forever, a quota unlimited, and a tenant''s '
'value inherit.';
