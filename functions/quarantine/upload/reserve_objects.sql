-- A server calls this just before it completes an object, and register_batch cancels the removal. So a crash between
-- the two leaves no orphaned object.
create or replace function quarantine.reserve_objects(p_object_keys jsonb)
returns setof text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off -- A plan cached while quarantine.files was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
as $$
begin
    insert into quarantine.deletions (object_key, cause, due_at)
    select wanted, 'unregistered', now() + interval '1 hour'
    from jsonb_array_elements_text(p_object_keys) as wanted
    where (select true from quarantine.files where object_key = wanted limit 1) is null
        and (select true from quarantine.parts where object_key = wanted) is null
    on conflict (object_key) do nothing;
    return query select jsonb_array_elements_text(p_object_keys);
end;
$$;

comment on function quarantine.reserve_objects is
'Queues an array of fresh keys for removal in an hour, unless they are registered first. Returns them in order.';
