create or replace function quarantine._stage_all(
    p_events quarantine.event[]
)
returns void
language plpgsql
as $$
begin
    perform chain._stage_batch(chain._family('files'), tenant, submitter, array_agg(payload order by ordinality))
    from unnest(p_events) with ordinality
    group by tenant, submitter;
end;
$$;

comment on function quarantine._stage_all is
'Stages events of the family files, those of one tenant and submitter together. They may be chained in any order.';
