create or replace view quarantine.pending_deletions as
select
    object_key,
    file_id,
    cause,
    queued_at,
    due_at,
    case cause
        -- The assembled object holds the same bytes as these parts.
        when 'assembled' then false
        -- It was removed once, and can hold only what a writer added after that.
        when 'late_write' then false
        -- The upload was never acknowledged.
        when 'unregistered' then false
        -- Nothing says where an object without a row belongs, so every hold covers it.
        when 'stray' then exists (select 1 from quarantine.holds where holds.released_at is null)
        else exists (select 1 from quarantine.files_on_hold where files_on_hold.file_id = deletions.file_id)
    end as on_hold
from quarantine.deletions
where
    -- A restored database may have forgotten a registration, so the object is then a stray for reconcile to report.
    (cause <> 'unregistered' or begun or (select current_policy.removing from quarantine.current_policy))
    -- Keep an object that was queued as stray or unregistered, and has been registered since.
    and (cause not in ('stray', 'unregistered') or not exists (
        select 1 from quarantine.files where files.object_key = deletions.object_key and files.bytes_removed_at is null
    ));

comment on view quarantine.pending_deletions is
'Objects that are to be removed, and when. A null due_at means that policy keeps them.';
