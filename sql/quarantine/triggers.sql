create or replace trigger an_unviewable_file_loses_its_acceptance
before update of scan_status, deleted_at on quarantine.files
for each row
when (old.review_status = 'accepted' and (new.scan_status <> old.scan_status or new.deleted_at is not null))
execute function quarantine._revoke_acceptance();

create or replace trigger a_held_folder_holds_the_events_of_new_files
after insert on quarantine.files
for each row when (new.folder is not null) execute function quarantine._hold_events_of_new_file();

create or replace trigger a_held_folder_holds_the_events_of_moved_files
after update of folder on quarantine.files
for each row when (new.folder is not null) execute function quarantine._hold_events_of_new_file();

create or replace trigger a_file_without_bytes_leaves_the_usage
after update of deleted_at, bytes_removed_at, upload_state on quarantine.files
for each row
when (
    old.deleted_at is null and old.bytes_removed_at is null and old.upload_state <> 'failed'
    and (new.deleted_at is not null or new.bytes_removed_at is not null or new.upload_state = 'failed')
)
execute function quarantine._free_usage();

create or replace trigger new_metadata_is_indexed
after insert on quarantine.files
for each row when (new.metadata <> '{}') execute function quarantine._index_metadata();

create or replace trigger changed_metadata_is_indexed
after update of metadata on quarantine.files
for each row when (new.metadata <> old.metadata) execute function quarantine._index_metadata();
