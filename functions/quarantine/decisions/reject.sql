create or replace function quarantine.reject(
    p_file_id uuid,
    p_revision int default null,
    p_caller jsonb default null,
    p_reason text default null
)
returns json
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    select quarantine._review(p_file_id, 'rejected', p_revision, quarantine._authorize(p_caller, 'decide'), p_reason);
$$;

comment on function quarantine.reject is
'Records that a person rejects the document in a viewable file, with a reason if they give one.';
