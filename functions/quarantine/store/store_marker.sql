create or replace function quarantine.store_marker()
returns table (
    marker text,
    marked boolean
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select installation.id::text, store.marked_at is not null from chain.installation, quarantine.store;
$$;

comment on function quarantine.store_marker is
'The text of the store''s marker object, and whether it has been written. Once it has, no process may write it again.';
