create or replace function chain._position(
    p_instance_id uuid,
    p_family text,
    p_epoch int,
    p_shard int,
    p_seq bigint
)
returns jsonb
language sql
stable
as $$
    select jsonb_build_object(
        'instance', p_instance_id, 'family', p_family, 'epoch', p_epoch, 'shard', p_shard, 'seq', p_seq
    );
$$;

comment on function chain._position(uuid, text, int, int, bigint) is
'An event''s place in the chain, as the API shows it.';
