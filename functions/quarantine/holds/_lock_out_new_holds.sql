-- Without this, a deletion could find no hold, place_hold could then commit, and the file would still be deleted.
-- place_hold takes a conflicting lock, so one waits for the other. Under read committed we then see the hold. At higher
-- levels our snapshot may be too old, so we also lock the policy row, which place_hold updates: PostgreSQL then fails
-- this transaction, and the caller tries again.
create or replace function quarantine._lock_out_new_holds()
returns void
language plpgsql
as $$
begin
    lock table quarantine.holds in row share mode;
    if not chain._is_read_committed() then
        perform from quarantine.policy for share;
    end if;
end;
$$;

comment on function quarantine._lock_out_new_holds is
'Keeps new holds out until this transaction ends. Called before any file is locked.';
