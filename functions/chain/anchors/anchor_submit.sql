create or replace function chain.anchor_submit(
    p_instance_id uuid,
    p_seq bigint,
    p_outcome text,
    p_object_version text default null
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    insert into chain.anchor_attempts (instance_id, seq, outcome, object_version)
    values (p_instance_id, p_seq, p_outcome, p_object_version);

    update chain.anchors set submitted_at = clock_timestamp(), object_version = p_object_version
    where instance_id = p_instance_id and seq = p_seq and submitted_at is null and p_outcome = 'written';
end;
$$;

comment on function chain.anchor_submit(uuid, bigint, text, text) is
'Records an attempt to store an anchor: written, occupied (by other bytes) or unreachable. The first write submits
it.';
