create or replace function quarantine._can_take(p_worker quarantine.capacity, p_file quarantine.files) returns boolean
language sql
stable
as $$
    select p_file.due_at between p_worker.queue_starts_at and now()
        -- With scanning off a worker may be unfit, but a file that was once blocked needs a real scan.
        and (p_worker.fit or not p_file.was_blocked)
        and (p_worker.large_slots is distinct from 0 or not quarantine._is_large(p_file.size_bytes))
        -- A busy worker skips a suspect for 10 seconds. Then it claims nothing behind it, and so becomes idle.
        and (not p_worker.busy or p_file.attempts = 0 or p_file.due_at < now() - interval '10 seconds');
$$;

comment on function quarantine._can_take is 'Whether a file is due, and of a kind that this worker can take now.';
