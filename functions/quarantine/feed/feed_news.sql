create or replace function quarantine.feed_news(
    p_since jsonb,
    out place jsonb,
    out tenants text[]
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    select * into place, tenants from quarantine._changed_tenants(p_since);
end;
$$;

comment on function quarantine.feed_news is
'Whose feeds have grown since the last call, or null for anyone''s, so that one call can watch for every long poll.';
