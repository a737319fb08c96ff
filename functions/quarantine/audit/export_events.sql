create or replace function quarantine.export_events(
    p_family text,
    p_cursor jsonb,
    p_caller jsonb,
    out lines text,
    out next jsonb
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'audit');
begin
    perform quarantine._require_whole_events(p_family, v_caller);
    select * into lines, next from chain._tenant_export(p_family, v_caller.tenant, p_cursor);
end;
$$;

comment on function quarantine.export_events is
'A page of the export of the key''s tenant. Pass next as the cursor until it is null.';
