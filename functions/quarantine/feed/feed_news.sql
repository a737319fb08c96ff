create or replace function quarantine.feed_news(
    p_since jsonb,
    p_family text default null,
    out place jsonb,
    out tenants text[]
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    select * into place, tenants from quarantine._changed_tenants(p_since, coalesce(p_family, 'files'));
end;
$$;

comment on function quarantine.feed_news is
'The tenants with new events since the call that returned p_since, or null if any may have. One call serves all long '
'polls.';
