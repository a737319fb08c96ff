create or replace function quarantine.feed(
    p_after text,
    p_limit int,
    p_caller jsonb
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
begin
    return quarantine._feed_page(v_caller, coalesce(p_after, 'start'), quarantine._page_size(p_limit, 100));
end;
$$;

comment on function quarantine.feed is
'The tenant''s file events after a cursor, oldest first, as {items, next, more}.';
