create or replace function chain._boundary_seq(
    p_anchor chain.anchors,
    p_head chain.heads
)
returns bigint
language sql
stable
as $$
    select coalesce(max(seq), 0)
    from jsonb_to_recordset(p_anchor.manifest -> 'boundaries') as boundary (epoch int, shard int, seq bigint)
    where (epoch, shard) = (p_head.epoch, p_head.shard);
$$;

comment on function chain._boundary_seq(chain.anchors, chain.heads) is
'The seq up to which an anchor''s boundary reaches in one shard.';
