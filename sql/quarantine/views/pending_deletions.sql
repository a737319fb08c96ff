create or replace view quarantine.pending_deletions as
select
    deletions.object_key,
    files.id as file_id,
    deletions.cause,
    deletions.queued_at,
    deletions.due_at,
    case
        -- Nothing says where an object without a row belongs, so every hold covers it.
        when files.id is null then exists (select 1 from quarantine.holds where holds.released_at is null)
        else exists (select 1 from quarantine.files_on_hold where files_on_hold.file_id = files.id)
    end as on_hold
from quarantine.deletions
left join quarantine.files on deletions.object_key = files.object_key
-- An upload that was registered after it was taken for a stray is a stray no longer.
where deletions.cause <> 'stray' or files.id is null or files.bytes_removed_at is not null;

comment on view quarantine.pending_deletions is
'Objects that are to be removed, and when. A null due_at means that policy keeps them.';
