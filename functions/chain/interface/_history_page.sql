create or replace function chain._history_page(p_family text, p_tenant text, p_resource text, p_after text, p_limit int)
returns jsonb
language sql
stable
as $$
    select chain._page_json(coalesce(jsonb_agg(event), '[]'), p_limit)
    from chain._history(p_family, p_tenant, p_resource, p_after, p_limit + 1) as event;
$$;

comment on function chain._history_page is 'A page of the events about one resource, oldest first, as {items, next}.';
