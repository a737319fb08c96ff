create or replace function chain._is_breached(p_instance_id uuid)
returns boolean
language plpgsql
stable
as $$
begin
    return exists (select from chain.incidents where instance_id = p_instance_id and resolved_at is null);
end;
$$;

comment on function chain._is_breached(uuid) is
'Whether an instance has an open incident.';
