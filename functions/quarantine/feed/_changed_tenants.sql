-- A busy tenant must not make every other tenant's readers read again, so the new rows say whom they are for.
create or replace function quarantine._changed_tenants(
    p_since jsonb,
    out place jsonb,
    out tenants text[]
)
language plpgsql
stable
set enable_seqscan = off
set jit = off
as $$
declare
    c_most_rows_a_shard constant int := 2500;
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
        where family = 'files'
    loop
        place := place || jsonb_build_object(v_head.name,
            encode(quarantine._shard_position(v_head.seq, v_head.hash), 'hex'));
        if (v_head.is_unbroken and v_head.seq - v_head.seen <= c_most_rows_a_shard) is not true then
            tenants := null;
        elsif v_head.seq > v_head.seen and tenants is not null then
            tenants := tenants || array(
                select distinct tenant::text from chain._all_events()
                where (family, instance_id, epoch, shard) = ('files', v_head.instance_id, v_head.epoch, v_head.shard)
                    and seq > v_head.seen and seq <= v_head.seq
            );
        end if;
    end loop;
end;
$$;

comment on function quarantine._changed_tenants(jsonb) is
'The tenants whose feed may have grown since an earlier call gave that place. Null means that any may have changed,
as after a purge or a rollback.';
