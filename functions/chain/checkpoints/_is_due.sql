create or replace function chain._is_due(
    p_checkpoint chain.checkpoints,
    p_has_work boolean,
    p_heartbeat interval
)
returns boolean
language sql
as $$
    select p_checkpoint."loop" is null
    or not chain._is_leased(p_checkpoint.leased_until, p_checkpoint.lease) and coalesce(
        clock_timestamp() < p_checkpoint.last_run_at
        or statement_timestamp() >= p_checkpoint.acquired_at + p_heartbeat or case
            when p_checkpoint.last_outcome = p_checkpoint.error_code
                then statement_timestamp() >= p_checkpoint.last_run_at + interval '2 seconds'
            else p_has_work or p_checkpoint.last_outcome is distinct from 'ok'
        end,
        false
    );
$$;

comment on function chain._is_due(chain.checkpoints, boolean, interval) is
'Whether a loop should run: it is free, and has work, a finding to look at again, or a heartbeat to give. After an
error it pauses first. A last run in the future shows that the clock was set back.';
