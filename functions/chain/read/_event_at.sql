create or replace function chain._event_at(
    p_family text,
    p_instance_id uuid,
    p_epoch int,
    p_shard int,
    p_seq bigint
)
returns chain.events
language sql
stable
as $$
    select * from chain._all_events()
    where (family, instance_id, epoch, shard, seq) = (p_family, p_instance_id, p_epoch, p_shard, p_seq);
$$;

comment on function chain._event_at(text, uuid, int, int, bigint) is
'The event at a position, live or archived, or null.';
