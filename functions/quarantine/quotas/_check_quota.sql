create or replace function quarantine._check_quota(
    p_tenant text,
    p_files bigint,
    p_bytes bigint
)
returns void
language plpgsql
stable
as $$
declare
    v_policy quarantine.policy := quarantine._policy_of(p_tenant);
begin
    if num_nonnulls(v_policy.quota_files, v_policy.quota_bytes) = 0 then
        return;
    end if;
    perform from quarantine.usage_lanes where tenant = p_tenant and spare_files >= p_files and spare_bytes >= p_bytes
    order by changed_at desc limit 1;
    if not found then
        perform quarantine._require_quota(
            v_policy, p_files + coalesce(sum(files), 0), p_bytes + coalesce(sum(bytes), 0)
        )
        from quarantine.usage_lanes where tenant = p_tenant;
    end if;
end;
$$;

comment on function quarantine._check_quota is
'Refuses uploads that would not fit now, before their bytes are sent. It takes nothing: _take_quota does.';
