create or replace function chain._hash_at(
    p_family text,
    p_instance_id uuid,
    p_epoch int,
    p_shard int,
    p_seq bigint
)
returns bytea
language sql
stable
as $$
    select coalesce(
        (chain._event_at(p_family, p_instance_id, p_epoch, p_shard, p_seq)).event_hash,
        (
            select purged_hash from chain.heads
            where (instance_id, epoch, shard, purged_through) = (p_instance_id, p_epoch, p_shard, p_seq)
        )
    );
$$;

comment on function chain._hash_at(text, uuid, int, int, bigint) is
'The hash at a position: its row''s, or the one that a purge left behind. Null if there is neither.';
