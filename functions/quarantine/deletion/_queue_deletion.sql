create or replace function quarantine._queue_deletion(
    p_object_key text,
    p_cause text
)
returns void
language plpgsql
as $$
begin
    insert into quarantine.deletions (object_key, cause, due_at)
    values (p_object_key, p_cause, quarantine._removal_time(p_cause, now()))
    on conflict (object_key) do update set cause = excluded.cause, queued_at = now(), due_at = excluded.due_at;
end;
$$;

comment on function quarantine._queue_deletion is
'Queues an object''s removal for the time that policy sets.';
