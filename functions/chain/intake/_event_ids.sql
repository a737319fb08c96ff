create or replace function chain._event_ids(p_rows chain.staged[])
returns uuid[]
language plpgsql
immutable
as $$
declare
    v_row chain.staged;
    v_ids uuid[] := array[]::uuid[];
begin
    foreach v_row in array p_rows loop
        v_ids := v_ids || v_row.event_id;
    end loop;
    return v_ids;
end;
$$;

comment on function chain._event_ids(chain.staged[]) is
'The rows'' event ids, in order. A loop is cheaper than a query here.';
