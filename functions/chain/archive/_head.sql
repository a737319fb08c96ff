create or replace function chain._head(
    p_family text,
    p_epoch int,
    p_shard int
)
returns chain.heads
language sql
stable
as $$
    select * from chain.heads
    where (instance_id, epoch, shard) = ((chain._instance(p_family)).instance_id, p_epoch, p_shard);
$$;

comment on function chain._head(text, int, int) is
'One shard''s head in the family''s current instance, or null.';
