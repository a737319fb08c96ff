create or replace function quarantine.feed(
    p_after text,
    p_limit int,
    p_caller jsonb,
    p_family text default null
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(
        p_caller, case when p_family is null then 'read' else 'audit' end
    );
begin
    if p_family is not null then
        perform quarantine._require_family(v_caller, p_family);
    end if;
    return quarantine._feed_page(v_caller, coalesce(p_after, 'start'), quarantine._page_size(p_limit, 100), p_family);
end;
$$;

comment on function quarantine.feed is
'The tenant''s file events after a cursor, oldest first, as {items, next, more}. With a family, all of its events '
'there.';
