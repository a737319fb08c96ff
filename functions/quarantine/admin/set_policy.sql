create or replace function quarantine.set_policy(p_changes jsonb)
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
    v_changes jsonb;
    v_rule text;
begin
    select * into v_old from quarantine.policy for update;
    perform quarantine._detect_recovery();
    v_old.removing := (select removing from quarantine.current_policy);
    perform quarantine._require_known_settings(p_changes, to_jsonb(v_old) - 'only_row');
    perform chain._require_clear_units('quarantine.policy', p_changes, 'LZ910');

    v_new := jsonb_populate_record(v_old, (select jsonb_object_agg(key, case
        when jsonb_typeof(value) <> 'string' then value
        when key like '%\_bytes' then to_jsonb(pg_size_bytes(regexp_replace(value #>> '{}', 'iB$', 'B', 'i')))
        when key like '%\_types' or key = 'hold_traits'
            then to_jsonb(string_to_array(lower(replace(value #>> '{}', ' ', '')), ','))
        when key = 'recheck_after' then to_jsonb(string_to_array(value #>> '{}', ','))
        when key like 'keep\_%' and value = '"forever"' then 'null'
        else value
    end) from jsonb_each(p_changes)));

    select jsonb_object_agg(key, coalesce(nullif(value, 'null'), '"forever"')) into v_changes
    from jsonb_each(to_jsonb(v_new))
    where value <> to_jsonb(v_old) -> key;
    if v_changes is null then
        return;
    end if;

    update quarantine.policy
    set max_upload_bytes = v_new.max_upload_bytes,
        stream_limit_bytes = v_new.stream_limit_bytes,
        allowed_types = v_new.allowed_types,
        denied_types = v_new.denied_types,
        scanning = v_new.scanning,
        unscannable = v_new.unscannable,
        definitions_warn_age = v_new.definitions_warn_age,
        definitions_max_age = v_new.definitions_max_age,
        backlog_warn_age = v_new.backlog_warn_age,
        lease = v_new.lease,
        max_attempts = v_new.max_attempts,
        retry_base = v_new.retry_base,
        retry_cap = v_new.retry_cap,
        keep_infected = v_new.keep_infected,
        keep_error = v_new.keep_error,
        removing = v_new.removing,
        upload_ttl = v_new.upload_ttl,
        recheck_after = v_new.recheck_after,
        recheck_burst = v_new.recheck_burst,
        hold_traits = v_new.hold_traits
    where only_row;
    perform chain._require_durations('quarantine.policy', to_jsonb(v_new), 'LZ910');
    update quarantine.store set incarnation_id = id from quarantine.incarnation where incarnation_id <> id;

    if v_changes ?| '{keep_infected, keep_error}' then
        -- With an older snapshot we could miss a removal that was just queued, and it would keep its old time.
        perform chain._require_read_committed();
        -- Others lock these rows in the order of their files, so taking them one by one could deadlock.
        lock table quarantine.deletions in exclusive mode;
        update quarantine.deletions
        set due_at = quarantine._removal_time(cause, queued_at)
        where v_changes ? ('keep_' || cause) and not begun;
    end if;

    -- After a restore, these objects may be files whose registration was lost. Leave them for reconcile to report.
    if v_new.removing and not v_old.removing then
        delete from quarantine.deletions where object_key = any(array(
            select object_key from quarantine.deletions where cause = 'unregistered' and not begun
            for update skip locked
        ));
    end if;

    if v_changes ? 'recheck_after' then
        update quarantine.rechecks
        set due_at = quarantine._next_recheck(scanned_at, checked_at)
        where file_id in (
            select file_id from quarantine.rechecks where claim_token is null and not judges_again
            for update skip locked
        );
        delete from quarantine.rechecks where due_at is null;
    end if;

    perform quarantine._stage_event('default', v_caller, 'policy.changed', 'policy', v_changes);
exception
    when not_null_violation then
        raise exception 'only a keep time may be null' using errcode = 'LZ910', hint = 'Nothing was changed.';
    when integrity_constraint_violation then
        get stacked diagnostics v_rule = constraint_name;
        perform chain._refuse_broken_rule(v_rule, 'LZ910');
    when data_exception then
        raise exception '%', sqlerrm using errcode = 'LZ910', hint = 'Nothing was changed.';
end;
$$;

comment on function quarantine.set_policy is
'Changes the named columns of quarantine.current_policy, all or nothing. Sizes may be text such as 1GiB, lists may '
'be comma-separated text, and a keep time may be forever.';
