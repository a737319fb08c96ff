create or replace function quarantine._event_payload(
    p_caller quarantine.caller,
    p_type text,
    p_resource text,
    p_data jsonb
)
returns jsonb
language sql
stable
as $$
    select jsonb_build_object(
        'type', p_type, 'actor', p_caller.actor, 'resource', p_resource, 'data', jsonb_strip_nulls(p_data)
    );
$$;

comment on function quarantine._event_payload is
'An event of the family files, without its nulls.';
