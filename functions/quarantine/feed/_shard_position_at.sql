create or replace function quarantine._shard_position_at(
    p_head chain.heads,
    p_seq bigint
)
returns bytea
language plpgsql
stable
as $$
begin
    if p_seq = p_head.seq then
        return quarantine._shard_position(p_seq, p_head.hash);
    end if;
    -- At a shard's origin or its purge boundary there is no row, but the next one links to the hash.
    return (
        select quarantine._shard_position(p_seq, case seq when p_seq then event_hash else previous_hash end)
        from chain._all_events()
        where (family, instance_id, epoch, shard) = (p_head.family, p_head.instance_id, p_head.epoch, p_head.shard)
            and seq between p_seq and p_seq + 1 and p_seq < p_head.seq
        order by seq
        limit 1
    );
end;
$$;

comment on function quarantine._shard_position_at(chain.heads, bigint) is
'The position of a seq as the chain has it now. Null beyond the head, and where what follows has been purged.';
