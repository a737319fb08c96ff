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
'Whether a verifier loop should run: nobody has its lease, and it has work, a finding to check again, or a heartbeat '
'to record. After an error it waits 2 seconds. A last run in the future means that the clock was set back.';
