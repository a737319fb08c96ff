create or replace function quarantine._stage(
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
    perform quarantine._stage_all(array[
        (p_tenant, p_caller.submitter, quarantine._event(p_caller, p_type, p_resource, p_data))::quarantine.event
    ]);
end;
$$;

comment on function quarantine._stage is
'Stages one event of the family files.';
