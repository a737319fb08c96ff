create or replace function quarantine._stage_event(
    p_tenant text,
    p_caller quarantine.caller,
    p_type text,
    p_resource text,
    p_data jsonb
)
returns void
language plpgsql
as $$
begin
    perform quarantine._stage_events(array[
        (p_tenant, p_caller.submitter,
            quarantine._event_payload(p_caller, p_type, p_resource, p_data))::quarantine.event
    ]);
end;
$$;

comment on function quarantine._stage_event is
'Stages one event of the family files.';
