create or replace function quarantine._message(p_file quarantine.files)
returns text
language sql
immutable
as $$
    select case
        when p_file.deleted_at is not null then 'This file was deleted.'
        when p_file.viewable and p_file.review_status = 'rejected'
            then 'This document was reviewed and rejected. Ask the recipient what to send instead.'
        when p_file.overridden_at is not null and p_file.reason = 'active_content'
            then 'This file contains macros, scripts or programs. A supervisor released it.'
        when p_file.overridden_at is not null then 'This file could not be fully checked. A supervisor released it.'
        when p_file.scan_status = 'clean' then 'This file was checked and no malware was found.'
        when p_file.upload_state = 'receiving' then 'This file is still being uploaded.'
        when p_file.reason is null then 'This file is waiting to be checked.'
        else case when p_file.refused_at is null then '' else 'A supervisor refused this file. ' end
        || case p_file.reason
            when 'size_mismatch' then 'This file did not arrive at the declared size. Upload it again.'
            when 'checksum_mismatch' then 'This file did not arrive with the declared checksum. Upload it again.'
            when 'upload_expired' then 'The upload of this file was never finished. Upload it again.'
            when 'file_type_denied' then case
                when p_file.part is null then 'This type of file is not accepted. Upload it in another format.'
                else 'This file contains a type of file that is not accepted. Upload it without that part.'
            end
            when 'active_content'
                then 'This file contains macros, scripts or programs, so it is held. Upload a copy without them.'
            when 'identity_mismatch' then 'The stored copy of this file is damaged. Upload it again.'
            when 'object_missing' then 'The stored copy of this file is missing. Upload it again.'
            when 'scanning_off' then 'This file was not checked, because scanning is switched off.'
            when 'scan_limits_exceeded'
                then 'This file unpacks to more than can be checked. Upload its contents as separate files.'
            when 'scan_stream_limit_exceeded' then 'This file is too large to be checked. Upload a smaller one.'
            when 'encrypted'
                then 'This file is password-protected, so it could not be checked. Upload a copy without the password.'
            when 'unsupported_container' then case
                when p_file.media_type = 'application/pdf'
                    then 'This PDF has an attachment that cannot be checked. Print it to a new PDF, and upload that.'
                else 'This file is packed in a way that cannot be checked. Upload it unpacked, or as an ordinary ZIP.'
            end
            when 'malware_detected' then 'Malware was found in this file, so it is blocked.'
            else 'The check of this file failed, so it is blocked. Upload it again'
                || case when p_file.refused_at is null then ', or ask for a rescan.' else '.' end
        end
    end;
$$;

comment on function quarantine._message is
'The file''s state in words that its uploader can act on.';
