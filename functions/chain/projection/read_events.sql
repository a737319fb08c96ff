create or replace function chain.read_events(
    p_family text,
    p_instance_id uuid,
    p_epoch int,
    p_shard int,
    p_after_seq bigint,
    p_through_seq bigint,
    p_max_bytes int default 4194304
)
returns table (
    seq bigint,
    archived boolean,
    archived_through bigint,
    formula_version int,
    source text,
    tenant text,
    submitter text,
    event_id uuid,
    received_at timestamptz,
    previous_hash text,
    event_hash text,
    event_type text,
    actor text,
    resource text,
    occurred_at timestamptz,
    payload text,
    oversized boolean
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off -- A plan cached while chain.events was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    c_row_bytes constant int := 4 * 1024 * 1024;
    v_bytes bigint := 0;
    v_last_seq bigint;
begin
    select heads.archived_through into archived_through from chain.heads
    where instance_id = p_instance_id and epoch = p_epoch and shard = p_shard;

    for
        seq, archived, formula_version, source, tenant, submitter, event_id, received_at, previous_hash, event_hash,
        event_type, actor, resource, occurred_at, payload
    in
        select
            log.seq, log.archived, log.formula_version, log.source, log.tenant, log.submitter, log.event_id,
            log.received_at, encode(log.previous_hash, 'hex'), encode(log.event_hash, 'hex'), log.event_type, log.actor,
            log.resource, log.occurred_at, log.payload::text
        from chain.event_log as log
        where (log.family, log.instance_id, log.epoch, log.shard) = (p_family, p_instance_id, p_epoch, p_shard)
            and log.seq > p_after_seq and log.seq <= least(p_through_seq, p_after_seq + 10000)
        order by log.seq
    loop
        -- Two rows with one seq must arrive together, or the next batch would start after both.
        exit when v_bytes > p_max_bytes and seq <> v_last_seq;
        v_last_seq := seq;
        v_bytes := v_bytes + coalesce(octet_length(payload), 0);
        oversized := octet_length(payload) > c_row_bytes;
        if oversized then
            payload := null;
        end if;
        return next;
    end loop;
end;
$$;

comment on function chain.read_events(text, uuid, int, int, bigint, bigint, int) is
'The hashed columns of a range of one shard, archived and live, in one snapshot. It stops after p_max_bytes, but gives '
'at least one row. A payload above 4 MiB is left out.';
