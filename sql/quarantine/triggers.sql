create or replace trigger an_unviewable_file_loses_its_acceptance
before update of scan_status, deleted_at on quarantine.files
for each row
when (old.review_status = 'accepted' and (new.scan_status <> old.scan_status or new.deleted_at is not null))
execute function quarantine._revoke_acceptance();

create or replace trigger a_held_folder_holds_the_events_of_new_files
after insert on quarantine.files
for each row when (new.folder is not null) execute function quarantine._hold_events_of_new_file();
