create or replace function quarantine._retry_cause(
    p_pass quarantine.pass
)
returns text
language sql
immutable
as $$
    select case when p_pass.waited > 0.5 then 'outage' else 'fault' end;
$$;

comment on function quarantine._retry_cause is
'The cause for defer when a scan broke or ran out of time. It is not the file if waiting left clamd too little time.';
