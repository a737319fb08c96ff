-- place_hold takes the conflicting lock, so a hold is either seen by a deletion or placed after it.
create or replace function quarantine._await_holds()
returns void
language plpgsql
as $$
begin
    lock table quarantine.holds in row share mode;
end;
$$;

comment on function quarantine._await_holds is
'Keeps new holds out until this transaction ends. Called before any file is locked.';
