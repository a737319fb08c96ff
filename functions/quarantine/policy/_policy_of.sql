-- On what is let in, a tenant can only be stricter than the installation. Two allow lists cannot be merged, because a
-- type has several names, so _outcome checks the installation's as well.
create or replace function quarantine._policy_of(p_tenant text)
returns quarantine.policy
language plpgsql
stable
as $$
declare
    v_common quarantine.policy := (select policy from quarantine.policy);
    v_own jsonb := (select settings from quarantine.tenant_policies where tenant = p_tenant);
    v_policy quarantine.policy;
begin
    if v_own is null then
        return v_common;
    end if;
    v_policy := jsonb_populate_record(v_common, v_own);
    v_policy.max_upload_bytes := least(v_policy.max_upload_bytes, v_common.max_upload_bytes);
    v_policy.allowed_types := coalesce(nullif(v_policy.allowed_types, '{}'), v_common.allowed_types);
    v_policy.unscannable := case v_common.unscannable when 'block' then 'block' else v_policy.unscannable end;
    if v_own ?| '{denied_types, hold_traits}' then
        v_policy.denied_types := array(
            select distinct unnest(v_policy.denied_types || v_common.denied_types) order by 1
        );
        v_policy.hold_traits := array(select distinct unnest(v_policy.hold_traits || v_common.hold_traits) order by 1);
    end if;
    return v_policy;
end;
$$;

comment on function quarantine._policy_of is
'The policy in force for a tenant: its own values over the installation''s.';
