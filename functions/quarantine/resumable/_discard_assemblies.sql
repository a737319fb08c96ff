create or replace function quarantine._discard_assemblies(p_file_id uuid)
returns void
language plpgsql
as $$
begin
    with removed as (delete from quarantine.parts where file_id = p_file_id and start is null returning object_key)
    insert into quarantine.deletions (object_key, cause, due_at, maybe_unwritten, part_of)
    select object_key, 'assembled', now(), true, p_file_id from removed;
end;
$$;

comment on function quarantine._discard_assemblies is
'Queues the removal of whatever earlier claims of a locked, fully uploaded file wrote, or may still write.';
