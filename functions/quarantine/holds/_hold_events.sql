-- Under repeatable read, place_hold misses files that were committed after its snapshot. It then leaves
-- covers_all_events false, and claim_deletions calls this again within a second, long before those events could be
-- purged.
create or replace function quarantine._hold_events()
returns void
language plpgsql
as $$
declare
    v_hold quarantine.holds;
begin
    for v_hold in
        update quarantine.holds set covers_all_events = chain._is_read_committed()
        where not covers_all_events and released_at is null
        returning *
    loop
        perform chain._hold_resources(v_hold.id, v_hold.tenant, array(
            select 'file/' || file_id from quarantine.files_on_hold where hold_id = v_hold.id
        ), v_hold.reason);
    end loop;
end;
$$;

comment on function quarantine._hold_events is
'Holds the events of the files that new holds cover.';
