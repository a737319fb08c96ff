create or replace view quarantine.files_on_hold as
select
    files.id as file_id,
    holds.id as hold_id
from quarantine.holds
inner join quarantine.files
    on holds.file_id = files.id or (holds.tenant = files.tenant and holds.folder = files.folder)
where holds.released_at is null;

comment on view quarantine.files_on_hold is
'Each file under an active legal hold, once for each hold.';
