create or replace function chain._purge_limit(p_head chain.heads)
returns bigint
language sql
stable
as $$
    select case when anchor.confirmed_at is null then 0 else chain._boundary_seq(anchor, p_head) end
    from chain._newest_anchor(p_head.instance_id, 'purge_boundary') as anchor;
$$;

comment on function chain._purge_limit(chain.heads) is
'The seq up to which a confirmed anchor lets a shard be purged.';
