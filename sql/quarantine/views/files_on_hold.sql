create or replace view quarantine.files_on_hold as
select
    files.id as file_id,
    holds.id as hold_id
from quarantine.holds
inner join quarantine.files
    on holds.file_id = files.id or (holds.tenant = files.tenant and holds.folder = files.folder)
where holds.released_at is null
union all
select distinct
    deletions.file_id,
    holds.id as hold_id
from quarantine.holds
inner join quarantine.deletions on deletions.folder_sha256 in ('', sha256(convert_to(holds.folder, 'UTF8')))
inner join quarantine.files on deletions.file_id = files.id and holds.tenant = files.tenant
where holds.released_at is null and holds.folder is not null;

comment on view quarantine.files_on_hold is
'Each file under an active legal hold, once for each hold. A deleted file counts as in its folder while it has bytes.';
