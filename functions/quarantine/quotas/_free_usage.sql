-- This runs while files are locked, so it must not wait for a lane. If none is free, it adds one.
create or replace function quarantine._free_usage()
returns trigger
language plpgsql
as $$
declare
    v_lane tid;
begin
    select ctid into v_lane from quarantine.usage_lanes where tenant = old.tenant
    order by changed_at desc limit 1
    for update skip locked;
    update quarantine.usage_lanes
    set files = files - 1, bytes = bytes - old.size_bytes, changed_at = clock_timestamp()
    where ctid = v_lane;
    if not found then
        insert into quarantine.usage_lanes (tenant, files, bytes) values (old.tenant, -1, -old.size_bytes);
    end if;
    return null;
end;
$$;

comment on function quarantine._free_usage is
'Takes a file off its tenant''s usage once it is deleted, has failed, or has lost its bytes.';
