create or replace function quarantine.renew_unlocks(p_worker text)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_longest interval := (select 2 * lease from quarantine.policy);
begin
    update quarantine.unlocks
    set status = 'interrupted', sealed_password = null
    where file_id in (
        select file_id from quarantine.unlocks
        where status = 'running' and (alive_until < now() or requested_at < now() - v_longest)
        for update skip locked
    );
    update quarantine.unlocks
    set alive_until = now() + interval '10 seconds'
    where file_id in (
        select file_id from quarantine.unlocks where status = 'running' and worker = p_worker for update skip locked
    );
end;
$$;

comment on function quarantine.renew_unlocks is
'Says that a worker still has its key, and ends the unlocks of those that have not said so for 10 seconds.';
