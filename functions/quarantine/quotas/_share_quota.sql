create or replace function quarantine._share_quota(
    p_tenant text,
    p_files bigint,
    p_bytes bigint,
    p_refuse boolean default true
)
returns void
language plpgsql
as $$
declare
    c_lanes constant int := 8;
    c_endless constant bigint := 1::bigint << 62;
    v_policy quarantine.policy;
    v_files bigint;
    v_bytes bigint;
begin
    -- One at a time. Under repeatable read, the update also fails a transaction that would miss the newest lanes.
    update quarantine.tenants set created_at = created_at where name = p_tenant;
    with lanes as (delete from quarantine.usage_lanes where tenant = p_tenant returning files, bytes)
    select p_files + coalesce(sum(files), 0), p_bytes + coalesce(sum(bytes), 0) into v_files, v_bytes from lanes;

    v_policy := quarantine._policy_of(p_tenant);
    if p_refuse then
        perform quarantine._require_quota(v_policy, v_files, v_bytes);
    end if;
    insert into quarantine.usage_lanes (tenant, files, bytes, spare_files, spare_bytes)
    select p_tenant, v_files * (lane = 1)::int, v_bytes * (lane = 1)::int,
        (coalesce(v_policy.quota_files, c_endless) - v_files) / c_lanes,
        (coalesce(v_policy.quota_bytes, c_endless) - v_bytes) / c_lanes
    from generate_series(1, c_lanes) as lane;
end;
$$;

comment on function quarantine._share_quota is
'Waits for all of a tenant''s lanes, adds these files or refuses them, and shares out what is left of the quota.';
