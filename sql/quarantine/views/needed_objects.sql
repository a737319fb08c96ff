create or replace view quarantine.needed_objects as
select
    object_key::text as object_key,
    id as file_id,
    size_bytes,
    false as is_part
from quarantine.files
where object_key is not null and bytes_removed_at is null and deleted_at is null and upload_state <> 'failed'
union all
select
    parts.object_key,
    parts.file_id,
    parts.size_bytes,
    true as is_part
from quarantine.parts
inner join quarantine.files on parts.file_id = files.id
where parts.start is not null
    and files.bytes_removed_at is null and files.deleted_at is null and files.upload_state <> 'failed';

comment on view quarantine.needed_objects is
'What the store must hold: the objects of files, and the parts of resumable uploads that are not yet assembled.';
