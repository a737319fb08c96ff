create or replace function quarantine.usage(p_caller jsonb default null)
returns table (
    tenant text,
    files bigint,
    bytes bigint,
    quota_files bigint,
    quota_bytes bigint
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
begin
    if v_caller.is_person then
        perform quarantine._require_right(v_caller, 'read');
    end if;
    return query
    select name, coalesce(used.files, 0)::bigint, coalesce(used.bytes, 0)::bigint,
        policy.quota_files, policy.quota_bytes
    from quarantine.tenants, quarantine._policy_of(name) as policy, lateral (
        select sum(lane.files) as files, sum(lane.bytes) as bytes
        from quarantine.usage_lanes as lane where lane.tenant = name
    ) as used
    where v_caller.tenant is null or name = v_caller.tenant
    order by name;
end;
$$;

comment on function quarantine.usage is
'The files and bytes that count against the quotas of the caller''s tenant, or for an operator of each tenant.';
