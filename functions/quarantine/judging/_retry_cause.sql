create or replace function quarantine._retry_cause(
    p_pass quarantine.pass
)
returns text
language sql
immutable
as $$
    select case
        when p_pass.unfinished in ('unstarted', 'shutdown') then p_pass.unfinished
        when p_pass.unfinished in ('store_unreachable', 'clamd_changed', 'no_scratch_space', 'no_unpacker')
            then 'outage'
        when p_pass.unfinished = 'unpacker_broke' then 'fault'
        -- The scan broke or ran out of time. That is not the file's fault if waiting took half of the deadline.
        when coalesce(p_pass.unfinished, 'timeout') = 'timeout'
            then case when p_pass.waited > 0.5 then 'outage' else 'fault' end
    end;
$$;

comment on function quarantine._retry_cause is
'The cause to give defer for a pass without a verdict, or null if what cut it off is unknown.';
