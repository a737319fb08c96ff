create or replace function quarantine._apply_policy(
    p_tenant text,
    p_old quarantine.policy
)
returns bigint
language plpgsql
as $$
declare
    v_new quarantine.policy := quarantine._policy_of(p_tenant);
    v_changes jsonb := quarantine._changed_settings(p_old, v_new);
begin
    if v_changes is null then
        return 0;
    end if;
    perform quarantine._stage_event(p_tenant, quarantine._operator(), 'policy.changed', 'policy', v_changes);

    if v_changes ?| '{quota_bytes, quota_files}' then
        perform quarantine._share_quota(p_tenant, 0, 0, p_refuse => false);
    end if;
    if v_changes ? 'recheck_after' then
        update quarantine.rechecks
        set due_at = quarantine._next_recheck(p_tenant, scanned_at, checked_at)
        where file_id in (
            select file_id from quarantine.rechecks join quarantine.files on files.id = rechecks.file_id
            where tenant = p_tenant and rechecks.claim_token is null and not judges_again
            for update of rechecks skip locked
        );
        delete from quarantine.rechecks where due_at is null;
    end if;
    if v_new.keep_files < coalesce(p_old.keep_files, '1000 years') then
        return (select count(*) from quarantine._files_past(p_tenant, v_new.keep_files));
    end if;
    return 0;
end;
$$;

comment on function quarantine._apply_policy is
'Tells a tenant how its policy has changed from p_old, and brings its quota and rechecks in line. Returns how many '
'files a shorter keep_files would delete now.';
