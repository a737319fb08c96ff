create or replace function quarantine.log_events(
    p_family text,
    p_events text[],
    p_caller jsonb
)
returns uuid[]
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'log');
begin
    return chain._stage_texts(p_family, v_caller.tenant, v_caller.submitter, p_events);
end;
$$;

comment on function quarantine.log_events(text, text[], jsonb) is
'Stages an application''s events, given as JSON texts, for the key''s tenant. All or nothing.';
