create or replace function chain._page_json(
    p_events jsonb,
    p_limit int
)
returns jsonb
language sql
immutable
as $$
    select jsonb_build_object('items', p_events - p_limit, 'next', case when p_events -> p_limit is not null then
        (p_events -> (p_limit - 1) ->> 'occurred_at') || '_' || (p_events -> (p_limit - 1) ->> 'event_id')
    end);
$$;

comment on function chain._page_json(jsonb, int) is
'Makes {items, next} of up to p_limit events. One event more shows that there is a next page.';
