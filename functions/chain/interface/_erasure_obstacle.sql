create or replace function chain._erasure_obstacle(
    p_family text,
    p_tenant text,
    p_resource text,
    p_received_at timestamptz
)
returns text
language sql
stable
as $$
    select coalesce(
        (
            select format('the legal hold %s', hold_id) from chain.holds
            where family = p_family and (resource = p_resource or resource is null)
                and (tenant = p_tenant or tenant is null)
            limit 1
        ),
        (
            select format('the retention floor of the family %s, which is %s', family, retention_floor)
            from chain.families
            where family = p_family and retention_floor > '0' and p_received_at > now() - retention_floor
        )
    );
$$;

comment on function chain._erasure_obstacle is
'What forbids erasing an event, in words, or null.';
