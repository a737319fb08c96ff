create or replace function quarantine.record_store_marked()
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    update quarantine.store set marked_at = now() where marked_at is null;
end;
$$;

comment on function quarantine.record_store_marked is
'Notes that the marker object has been written. From now on, a store without it counts as unreachable.';
