-- Version 0.1.0 stored the operators' events under the tenant default, and a chained event cannot be moved.
create or replace function chain._is_operators_event(
    p_type text,
    p_resource text
)
returns boolean
language plpgsql
stable
as $$
begin
    return case split_part(p_type, '.', 1)
        when 'chain' then true
        when 'object' then true
        when 'policy' then p_resource <> 'policy'
        -- Only the first event of a hold or an endpoint says whose it is.
        else split_part(p_type, '.', 1) in ('hold', 'webhook') and exists (
            select from chain._all_events()
            where (resource, tenant, family) = (p_resource, 'default', (chain._internal_family()).family)
                and (
                    event_type = 'hold.placed' and payload -> 'data' ? 'family'
                    or payload -> 'data' @> '{"for_operators": true}'
                )
        )
    end;
end;
$$;

comment on function chain._is_operators_event(text, text) is
'Whether an internal event that is stored under the tenant default is about the installation and not that tenant.';
