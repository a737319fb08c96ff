create or replace function quarantine._stage_events(p_events quarantine.event[])
returns void
language plpgsql
as $$
begin
    perform chain._stage_internal(tenant, submitter, array_agg(payload order by ordinality))
    from unnest(p_events) with ordinality
    group by tenant, submitter;
end;
$$;

comment on function quarantine._stage_events is
'Stages events of the family files, those of one tenant and submitter together. They may be chained in any order.';
