create or replace function chain._stage_internal(p_tenant text, p_submitter text, p_events jsonb[]) returns void
language plpgsql
as $$
begin
    perform chain._stage_batch(chain._internal_family(), p_tenant, p_submitter, p_events);
end;
$$;

comment on function chain._stage_internal is 'Stages Lazaretto''s own events, in the internal family.';
