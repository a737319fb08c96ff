-- This reads the tenants of the new rows, so that a busy tenant does not wake the readers of every other.
create or replace function quarantine._changed_tenants(
    p_since jsonb,
    p_family text,
    out place jsonb,
    out tenants text[]
)
language plpgsql
stable
set enable_seqscan = off -- A plan cached while chain.events was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
as $$
declare
    c_max_rows_per_shard constant int := 2500;
    v_head record;
begin
    place := jsonb_build_object('incidents', (select count(*) from chain.incidents));
    tenants := case when place -> 'incidents' = p_since -> 'incidents' then array[]::text[] end;
    for v_head in
        select heads.*, name, seen, quarantine._shard_position_at(heads, seen) = pos as is_unbroken
        from chain.heads,
            concat_ws('/', instance_id, epoch, shard) as name,
            decode(p_since ->> name, 'hex') as pos,
            quarantine._position_seq(pos, 0) as seen
        where family = p_family
    loop
        place := place || jsonb_build_object(v_head.name,
            encode(quarantine._shard_position(v_head.seq, v_head.hash), 'hex'));
        if (v_head.is_unbroken and v_head.seq - v_head.seen <= c_max_rows_per_shard) is not true then
            tenants := null;
        elsif v_head.seq > v_head.seen and tenants is not null then
            tenants := tenants || array(
                select distinct tenant::text from chain._all_events()
                where (family, instance_id, epoch, shard) = (p_family, v_head.instance_id, v_head.epoch, v_head.shard)
                    and seq > v_head.seen and seq <= v_head.seq
            );
        end if;
    end loop;
end;
$$;

comment on function quarantine._changed_tenants is
'The shards'' heads now (place), and the tenants with new events since an earlier call returned p_since. Null means '
'that any tenant may be affected, as after a purge or a rollback.';
