-- The file is marked as having no bytes before they go, so that no rescan starts on an object that is being removed.
-- Removing twice is harmless, so a claim only delays the next try. The delay doubles up to 21 minutes, because the
-- store may keep a locked object for years.
create or replace function quarantine.claim_deletions(p_limit int default 100)
returns setof text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_due record;
begin
    perform quarantine._lock_out_new_holds();
    perform quarantine._detect_recovery();
    perform quarantine._hold_events();
    for v_due in
        select object_key, file_id from quarantine.pending_deletions
        where due_at <= now() and not on_hold and (select removing from quarantine.current_policy)
        order by file_id
        limit p_limit
    loop
        perform from quarantine.files where id = v_due.file_id for no key update;

        update quarantine.deletions
        set begun = true, tries = tries + 1, due_at = now() + interval '10 seconds' * 2 ^ least(tries, 7)
        where object_key = v_due.object_key and due_at <= now();
        continue when not found;

        update quarantine.files
        set bytes_removed_at = now(), removal_pending = true
        where id = v_due.file_id and bytes_removed_at is null;
        return next v_due.object_key::text;
    end loop;
end;
$$;

comment on function quarantine.claim_deletions is
'The keys of objects that are due for removal and under no hold. Remove them, then call finish_deletions. '
'There are none while the policy removing is off.';
