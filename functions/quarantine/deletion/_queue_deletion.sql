create or replace function quarantine._queue_deletion(
    p_file quarantine.files,
    p_cause text
)
returns void
language plpgsql
as $$
begin
    insert into quarantine.deletions (object_key, file_id, cause, due_at, maybe_unwritten)
    select object_key, p_file.id, p_cause, quarantine._removal_time(p_file.tenant, p_cause, now()), maybe_unwritten
    from (
        select p_file.object_key, false
        union all
        select object_key, start is null from quarantine.parts where file_id = p_file.id
    ) as objects (object_key, maybe_unwritten)
    where object_key is not null
    on conflict (object_key) do update
    set file_id = excluded.file_id, cause = excluded.cause, queued_at = now(), due_at = excluded.due_at;
end;
$$;

comment on function quarantine._queue_deletion is
'Queues the removal of a file''s object, or of its parts, for the time that policy sets.';
