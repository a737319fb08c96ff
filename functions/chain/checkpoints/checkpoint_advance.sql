create or replace function chain.checkpoint_advance(
    p_token uuid,
    p_seq bigint,
    p_hash bytea
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    update chain.checkpoints set
        cursor_seq = p_seq,
        cursor_hash = p_hash,
        leased_until = clock_timestamp() + lease,
        cycle_completed_at = case when loop = 'scrub' and p_seq = target_seq then clock_timestamp() end,
        scrubbed_since = case when loop = 'scrub' and p_seq = target_seq then clock_timestamp() else scrubbed_since end,
        ever_completed = ever_completed or p_seq = target_seq
    where token = p_token
        and (p_seq > cursor_seq or (p_seq, p_hash) = (cursor_seq, cursor_hash))
        and (p_seq < target_seq or (p_seq, p_hash) = (target_seq, target_hash));
    return found;
end;
$$;

comment on function chain.checkpoint_advance(uuid, bigint, bytea) is
'Moves a cursor forward, never past its target, and renews the lease. False if the lease was taken over.';
