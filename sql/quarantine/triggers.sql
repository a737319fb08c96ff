create or replace trigger an_unviewable_file_loses_its_acceptance
before update of scan_status, deleted_at on quarantine.files
for each row
when (old.review_status = 'accepted' and (new.scan_status <> old.scan_status or new.deleted_at is not null))
execute function quarantine._revoke_acceptance();
