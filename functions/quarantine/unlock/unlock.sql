create or replace function quarantine.unlock(
    p_file_id uuid,
    p_worker text,
    p_sealed_password bytea,
    p_revision int,
    p_caller jsonb
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, null, p_or_ticket => true);
    v_file quarantine.files := quarantine._lock_file(p_file_id, p_revision, v_caller);
    v_before quarantine.unlocks;
begin
    perform quarantine._require_unlockable(p_file_id, p_caller);
    delete from quarantine.unlocks where file_id = p_file_id returning * into v_before;
    if v_before.tries_since <= now() - interval '1 hour' then
        v_before := null;
    end if;
    insert into quarantine.unlocks (
        file_id, generation, status, worker, sealed_password, requested_at, alive_until, tries, tries_since
    )
    values (
        p_file_id, v_file.generation, 'running', p_worker, p_sealed_password, now(), now() + interval '10 seconds',
        coalesce(v_before.tries, 0) + 1, coalesce(v_before.tries_since, now())
    );
    perform quarantine._stage_file_event(v_file, v_caller, 'file.unlock_tried');
    return quarantine._file_json(v_file, v_caller);
end;
$$;

comment on function quarantine.unlock is
'Asks a worker to scan a file with a password, which is sealed to the key from unlock_key. The file stays blocked.';
