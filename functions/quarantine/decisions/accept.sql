create or replace function quarantine.accept(
    p_file_id uuid,
    p_revision int default null,
    p_caller jsonb default null
)
returns json
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    select quarantine._review(p_file_id, 'accepted', p_revision, quarantine._authorize(p_caller, 'decide'));
$$;

comment on function quarantine.accept is
'Records that a person accepts the document in a viewable file.';
