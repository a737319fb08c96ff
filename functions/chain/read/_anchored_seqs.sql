create or replace function chain._anchored_seqs(p_family text)
returns table (
    instance_id uuid,
    epoch int,
    shard int,
    anchored_through bigint
)
language plpgsql
stable
rows 10
set plan_cache_mode = force_generic_plan -- The view takes longer to plan than to run.
as $$
begin
    return query
    select status.instance_id, status.epoch, status.shard, status.anchored_through
    from chain.shard_status as status
    where status.family = p_family;
end;
$$;

comment on function chain._anchored_seqs(text) is
'How far the trusted anchor covers each shard of a family.';
