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
    if p_limit not between 1 and 1000 then
        raise exception 'the parameter limit must be 1 to 1000'
            using errcode = 'LZ030', hint = 'Correct it, or leave it out.';
    end if;
    return quarantine._feed_page(v_caller, coalesce(p_after, 'start'), coalesce(p_limit, 100));
end;
$$;

comment on function quarantine.feed is
'The tenant''s file events after a cursor, oldest first, as {items, next, more}.';
