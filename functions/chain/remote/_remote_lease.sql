create or replace function chain._remote_lease(p_token uuid)
returns chain.checkpoints
language sql
as $$
    select * from chain.checkpoints
    where token = p_token and loop = 'family' and instance_id in (select instance_id from chain.remote_logs)
    for update;
$$;

comment on function chain._remote_lease(uuid) is
'Locks and returns the checkpoint of the remote family whose lease the token holds, or null.';
