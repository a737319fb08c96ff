-- The lanes' spare parts add up to at most what is left of the quota. So uploads that take from different lanes at once
-- cannot pass it together. Only an upload that finds no free lane with room waits for the others.
create or replace function quarantine._take_quota(
    p_tenant text,
    p_files bigint,
    p_bytes bigint
)
returns void
language plpgsql
as $$
declare
    v_lane tid;
begin
    -- In one statement with the update, this could lock a version of the row that the update cannot see.
    select ctid into v_lane from quarantine.usage_lanes
    where tenant = p_tenant and spare_files >= p_files and spare_bytes >= p_bytes
    order by changed_at desc limit 1
    for update skip locked;
    if not found then
        perform quarantine._share_quota(p_tenant, p_files, p_bytes);
        return;
    end if;
    update quarantine.usage_lanes
    set files = files + p_files, spare_files = spare_files - p_files,
        bytes = bytes + p_bytes, spare_bytes = spare_bytes - p_bytes,
        changed_at = clock_timestamp()
    where ctid = v_lane;
end;
$$;

comment on function quarantine._take_quota is
'Adds new files to a tenant''s usage, or refuses them if they would pass its quota.';
