create or replace function chain._tips_are_chained(
    p_epoch chain.epochs,
    p_tips jsonb
)
returns boolean
language sql
stable
as $$
    select p_tips = jsonb_agg(jsonb_build_object('seq', tip.seq, 'hash', encode(case tip.seq
        when 0 then chain._origin_hash(p_epoch, numbered.shard)
        else chain._hash_at(p_epoch.family, p_epoch.instance_id, p_epoch.epoch, numbered.shard, tip.seq)
    end, 'hex')) order by numbered.shard) and not p_tips @> '[{"hash": null}]'
    from generate_series(0, p_epoch.shard_count - 1) as numbered (shard)
    cross join lateral (select (p_tips -> numbered.shard ->> 'seq')::bigint as seq) as tip;
$$;

comment on function chain._tips_are_chained(chain.epochs, jsonb) is
'Whether each shard''s tip is a seq and hash that the chain really has.';
