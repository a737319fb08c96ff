-- The server's call to register the object got no answer, and may still be on its way. So the removal waits an hour,
-- and is called off if a file has the object by then.
create or replace function quarantine.abandon_objects(
    p_object_keys text[]
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    insert into quarantine.deletions (object_key, cause, due_at)
    select object_key, 'stray', now() + interval '1 hour' from quarantine.stray_objects(p_object_keys)
    on conflict (object_key) do nothing;
end;
$$;

comment on function quarantine.abandon_objects is
'Queues the removal of objects that a server wrote for uploads which it could not acknowledge, unless a file or a '
'part has them.';
