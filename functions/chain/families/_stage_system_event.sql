create or replace function chain._stage_system_event(
    p_type text,
    p_resource text,
    p_data jsonb
)
returns void
language sql
as $$
    select chain._stage_internal(chain._operators_tenant(), session_user, array[
        jsonb_build_object(
            'type', p_type, 'actor', session_user, 'resource', p_resource, 'data', jsonb_strip_nulls(p_data)
        )
    ]);
$$;

comment on function chain._stage_system_event(text, text, jsonb) is
'Stages an event about the chain itself, with the session''s login as its actor.';
