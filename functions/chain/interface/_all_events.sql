create or replace function chain._all_events()
returns setof chain.events
language sql
stable
as $$
    select * from chain.events union all select * from chain.archived_events;
$$;

comment on function chain._all_events() is
'Every event that is kept, live or archived. The planner inlines it, so filters reach the indexes.';
