create or replace function chain._purge_limit(p_head chain.heads)
returns bigint
language sql
stable
as $$
    select case
        when anchor.confirmed_at is null then 0
        -- The first trees take in every row that is kept, and the verifier needs those rows to check them.
        when chain._manifest_version() = 2 and not (chain._trusted_anchor(p_head.instance_id)).manifest ? 'trees' then 0
        else chain._boundary_seq(anchor, p_head)
    end
    from chain._newest_anchor(p_head.instance_id, 'purge_boundary') as anchor;
$$;

comment on function chain._purge_limit(chain.heads) is
'The seq up to which a confirmed anchor lets a shard be purged.';
