-- Starting a query costs more than a small object does, so one query writes the top two levels of the whole batch.
create or replace function chain._canonical_payloads(
    p_rows chain.staged[]
)
returns text[]
language plpgsql
stable
set jit = off
as $$
begin
    return array(
        select '{' || array_to_string(array(
            select field.label || case jsonb_typeof(field.value)
                when 'object' then '{' || array_to_string(array(
                    select label || chain._canonical(value) from chain._members(field.value)
                ), ',') || '}'
                else chain._canonical(field.value)
            end
            from chain._members(batch.payload) as field
        ), ',') || '}'
        from unnest(p_rows) as batch
    );
end;
$$;

comment on function chain._canonical_payloads(chain.staged[]) is
'The canonical text of each row''s payload, in order.';
