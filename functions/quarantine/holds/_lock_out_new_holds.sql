-- place_hold takes the conflicting lock, so a hold is either seen by a deletion or placed after it. That needs a fresh
-- snapshot after the wait, which only read committed takes. At the other levels we lock the policy row, which
-- place_hold rewrites: if it did so after our snapshot, PostgreSQL fails this transaction and the caller tries again.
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
