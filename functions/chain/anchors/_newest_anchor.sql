create or replace function chain._newest_anchor(
    p_instance_id uuid,
    p_kind text
)
returns chain.anchors
language sql
stable
as $$
    select * from chain.anchors where instance_id = p_instance_id and kind = p_kind and kind <> 'periodic_tip'
    order by seq desc limit 1;
$$;

comment on function chain._newest_anchor(uuid, text) is
'An instance''s newest anchor of a kind other than periodic_tip, or null.';
