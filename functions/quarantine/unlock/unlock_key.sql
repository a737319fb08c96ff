create or replace function quarantine.unlock_key(
    p_file_id uuid,
    p_caller jsonb
)
returns table (
    worker text,
    public_key text
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    perform quarantine._require_unlockable(p_file_id, p_caller);
    -- A worker that was killed still counts as fit for a while, but is no longer the last to have reported.
    return query
    select scanners.worker, unlock_key
    from quarantine.scanners
    join quarantine.scanner_status on scanner_status.worker = scanners.worker
    where problem is null and unlock_key is not null
    order by scanners.reported_at desc
    limit 1;
    if not found then
        raise exception 'no scanner can take a password now' using errcode = 'LZ062', hint = 'Try again later.';
    end if;
end;
$$;

comment on function quarantine.unlock_key is
'A fit worker, and the key to which a password for it must be sealed. Refuses whatever unlock would refuse.';
