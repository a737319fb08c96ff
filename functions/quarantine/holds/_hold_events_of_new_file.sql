create or replace function quarantine._hold_events_of_new_file()
returns trigger
language plpgsql
as $$
begin
    perform quarantine._lock_out_new_holds();
    perform chain._hold_resources(id, tenant, array['file/' || new.id], reason) from quarantine.holds
    where tenant = new.tenant and folder = new.folder and released_at is null;
    return null;
end;
$$;

comment on function quarantine._hold_events_of_new_file() is
'Holds the events of a file that arrives in a folder under a legal hold.';
