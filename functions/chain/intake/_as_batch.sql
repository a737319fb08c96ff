create or replace function chain._as_batch(p_events jsonb)
returns jsonb[]
language sql
immutable
as $$
    select case jsonb_typeof(p_events)
        when 'array' then array(select jsonb_array_elements(p_events))
        else array[p_events]
    end;
$$;

comment on function chain._as_batch(jsonb) is
'The elements of a JSON array. Anything else is a batch of one.';
