create or replace function chain._origin_hash(
    p_epoch chain.epochs,
    p_shard int
)
returns bytea
language sql
stable
as $$
    select sha256(convert_to(chain._canonical(jsonb_build_object(
        'domain', 'lazaretto.genesis',
        'version', 1,
        'instance', p_epoch.instance_id,
        'family', p_epoch.family,
        'epoch', p_epoch.epoch,
        'shard', p_shard,
        'shard_count', p_epoch.shard_count,
        'opened_from', encode(p_epoch.opened_from, 'hex')
    )), 'UTF8'));
$$;

comment on function chain._origin_hash(chain.epochs, int) is
'Genesis version 1: the hash that the first event of a shard links to.';
