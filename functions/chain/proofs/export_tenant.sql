create or replace function chain.export_tenant(
    p_family text,
    p_tenant text,
    p_cursor jsonb default null,
    out lines text,
    out next jsonb
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select * from chain._tenant_export(p_family, p_tenant, p_cursor);
$$;

comment on function chain.export_tenant is
'For an auditor: a page of any tenant''s export. Pass next as the cursor until it is null.';
