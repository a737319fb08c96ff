-- jsonb already writes strings and literals as the RFC wants them. Up to 15 digits survive a double unchanged, and
-- from 1e-6 on they take no exponent.
create or replace function chain._canonical(p_value jsonb)
returns text
language sql
immutable
as $$
    select case jsonb_typeof(p_value)
        when 'string' then p_value::text
        when 'number' then case
            when octet_length(p_value::text) <= 15 and abs(p_value::numeric) >= 1e-6 or p_value::numeric = 0
                then trim_scale(p_value::numeric)::text
            else chain._canonical_number(p_value::numeric)
        end
        when 'object' then chain._canonical_container(p_value)
        when 'array' then chain._canonical_container(p_value)
        else p_value::text
    end;
$$;

comment on function chain._canonical(jsonb) is
'RFC 8785 text. The planner inlines it, so that only objects, arrays and long numbers cost a call.';
