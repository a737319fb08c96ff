create or replace function chain._tips(p_epoch chain.epochs)
returns jsonb
language plpgsql
stable
as $$
begin
    return (
        select jsonb_agg(jsonb_build_object('seq', seq, 'hash', encode(hash, 'hex')) order by shard)
        from chain.heads where instance_id = p_epoch.instance_id and epoch = p_epoch.epoch
    );
end;
$$;

comment on function chain._tips(chain.epochs) is
'The seq and hash of each shard''s head in an epoch, in the manifest''s format.';
