create or replace function quarantine._retry_cause(p_pass quarantine.pass)
returns text
language sql
immutable
as $$
    select case when p_pass.waited > 0.5 then 'outage' else 'fault' end;
$$;

comment on function quarantine._retry_cause is
'Why a scan broke or timed out, as a cause for defer: outage if over half its time went on waiting, or else fault.';
