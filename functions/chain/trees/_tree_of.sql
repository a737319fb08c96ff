-- Version 0.1.0 stored the operators' events, which may name any tenant, under the tenant default. Unlike
-- _is_operators_event, this rule reads one event's hashed fields alone, so that any verifier can follow it.
create or replace function chain._tree_of(
    p_is_internal boolean,
    p_tenant text,
    p_type text,
    p_payload jsonb
)
returns text
language sql
immutable
as $$
    select case
        when p_is_internal and p_tenant = 'default' and case split_part(p_type, '.', 1)
            when 'chain' then true
            when 'object' then true
            when 'policy' then p_payload ->> 'resource' <> 'policy'
            when 'hold' then p_payload -> 'data' ? 'family'
            when 'webhook' then p_payload -> 'data' -> 'for_operators' = 'true'
        end then chain._operators_tenant()
        else p_tenant
    end;
$$;

comment on function chain._tree_of is
'The tenant whose tree has an event.';
