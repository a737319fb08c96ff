create or replace function chain._current_epoch(p_instance_id uuid)
returns chain.epochs
language plpgsql
stable
as $$
begin
    return (
        select epochs from chain.epochs where instance_id = p_instance_id order by epoch desc limit 1
    );
end;
$$;

comment on function chain._current_epoch(uuid) is
'An instance''s newest epoch.';
