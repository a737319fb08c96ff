create or replace function chain.read_erasures(
    p_instance_id uuid,
    p_epoch int,
    p_shard int,
    p_seqs bigint[]
)
returns table (
    anchor_seq bigint,
    record text
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select anchor_seq, record from chain.erasure_records
    where instance_id = p_instance_id and anchor_seq is not null and record_sha256 in (
        select record_sha256 from chain.stubs
        where (instance_id, epoch, shard) = (p_instance_id, p_epoch, p_shard) and seq = any(p_seqs)
    );
$$;

comment on function chain.read_erasures is
'The signed records that list these positions, each with the seq of its anchor.';
