create or replace function quarantine.upload_status(
    p_file_id uuid,
    p_caller jsonb
)
returns quarantine.uploads
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select quarantine._own_upload(p_file_id, quarantine._authorize(p_caller, 'upload', p_or_ticket => true));
$$;

comment on function quarantine.upload_status is
'How much of a resumable upload has arrived.';
