-- `offset 0` forces the index on event_id. On a small table the planner might choose one on tenant, and keep that plan.
create or replace function chain._find_event(
    p_family text,
    p_tenant text,
    p_event_id uuid
)
returns setof chain.events
language sql
stable
as $$
    select * from (select * from chain._all_events() where event_id = p_event_id offset 0) as same_id
    where family = p_family and tenant = p_tenant;
$$;

comment on function chain._find_event(text, text, uuid) is
'A tenant''s event by its id, live or archived.';
