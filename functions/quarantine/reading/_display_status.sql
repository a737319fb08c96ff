create or replace function quarantine._display_status(p_file quarantine.files)
returns text
language sql
immutable
as $$
    select case
        when p_file.deleted_at is not null then 'deleted'
        when p_file.upload_state = 'failed' and p_file.ever_infected then 'infected_upload'
        when p_file.upload_state in ('receiving', 'failed') then p_file.upload_state
        when p_file.overridden_at is not null then 'released'
        when p_file.reason = 'scanning_off' then 'unscanned'
        else p_file.scan_status
    end;
$$;

comment on function quarantine._display_status is
'A file''s state in one word: its scan status, or deleted, receiving, failed, infected_upload, released or unscanned.';
