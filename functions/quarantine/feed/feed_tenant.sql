create or replace function quarantine.feed_tenant(p_caller jsonb)
returns text
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return (quarantine._authorize(p_caller, null)).tenant;
end;
$$;

comment on function quarantine.feed_tenant is
'The caller''s tenant, to be matched with the answers of feed_news.';
