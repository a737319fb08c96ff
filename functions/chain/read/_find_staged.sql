create or replace function chain._find_staged(
    p_family text,
    p_tenant text,
    p_event_id uuid
)
returns setof chain.staged
language sql
stable
as $$
    select * from (select * from chain.staged where event_id = p_event_id offset 0) as same_id
    where family = p_family and tenant = p_tenant;
$$;

comment on function chain._find_staged(text, text, uuid) is
'A tenant''s staged rows with an event id. The offset does what it does in chain._find_event.';
