create or replace function chain.run_record(
    p_token uuid,
    p_outcome text
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_row chain.checkpoints;
begin
    update chain.checkpoints set
        leased_until = clock_timestamp(),
        last_outcome = p_outcome,
        last_run_at = clock_timestamp(),
        last_success_at = case p_outcome when 'ok' then clock_timestamp() else last_success_at end,
        error_code = case
            when p_outcome = 'ok' then null
            when p_outcome in ('finding', 'halted') then error_code
            else p_outcome
        end
    where token = p_token
    returning * into v_row;
    if not found then
        return false;
    end if;

    -- Routine runs come several times a second, so they only update the checkpoint.
    if p_outcome not in ('ok', 'halted') or v_row.cycle_completed_at is not null then
        insert into chain.runs (instance_id, epoch, shard, loop, owner, outcome, cursor_seq, started_at, ended_at)
        values (
            v_row.instance_id, v_row.epoch, v_row.shard, v_row."loop", v_row.owner, p_outcome, v_row.cursor_seq,
            coalesce(v_row.cycle_started_at, v_row.acquired_at), v_row.last_run_at
        );
    end if;
    return true;
end;
$$;

comment on function chain.run_record(uuid, text) is
'Ends a run and frees its lease. False if the lease was taken over. An error stays until this same loop succeeds.';
