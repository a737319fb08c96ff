-- A password can be made slow to check. So a tenant gets one slot of a worker for it at most, and not the last one
-- while a tenant that has had less scanner time is waiting.
create or replace function quarantine._claim_unlock(
    p_worker text,
    p_is_last_slot boolean
)
returns quarantine.unlocks
language plpgsql
as $$
declare
    v_unlock quarantine.unlocks;
begin
    if not exists (select from quarantine.unlocks where status = 'running' and worker = p_worker) then
        return null;
    end if;
    update quarantine.unlocks
    set claim_token = gen_random_uuid()
    where file_id = (
        select unlocks.file_id
        from quarantine.unlocks
        join quarantine.files on files.id = unlocks.file_id
        cross join quarantine._scan_time(files.tenant) as own
        where status = 'running' and worker = p_worker and unlocks.claim_token is null and alive_until >= now()
            and not exists (
                select from quarantine.unlocks as claimed
                join quarantine.files as other on other.id = claimed.file_id
                where claimed.status = 'running' and claimed.worker = p_worker and claimed.claim_token is not null
                    and other.tenant = files.tenant
            )
            and not (p_is_last_slot and exists (
                select from quarantine.tenants
                where tenants.name <> files.tenant
                    and exists (
                        select from quarantine.files as due
                        where not due.bulk and due.tenant = tenants.name and due.due_at <= now()
                    )
                    and (select seconds from quarantine._scan_time(tenants.name)) < own.seconds
            ))
        order by own.seconds, requested_at
        limit 1
        for update of unlocks skip locked
    )
    returning * into v_unlock;
    return v_unlock;
end;
$$;

comment on function quarantine._claim_unlock is
'Claims the next password that is sealed to this worker, if there is one.';
