create or replace function chain._canonical_number(p_number numeric)
returns text
language plpgsql
immutable
set extra_float_digits = 1
as $$
declare
    v_double float8;
    v_shortest numeric;
    v_unit numeric;
    v_candidate numeric;
    v_digits text;
    v_exponent int;
begin
    -- PostgreSQL refuses what rounds to zero.
    if abs(p_number) <= 2.4703282292062327e-324 then
        return '0';
    end if;
    v_double := abs(p_number)::float8;
    v_shortest := v_double::text::numeric;

    -- PostgreSQL never prints a decimal that lies exactly between two doubles, such as 1e23, and ECMAScript does.
    if v_shortest >= 9007199254740992 and v_shortest < 1e308 then
        v_unit := ('1e' || length(v_shortest::text) - length(rtrim(v_shortest::text, '0')) + 1)::numeric;
        foreach v_candidate in array array[div(v_shortest, v_unit) * v_unit, (div(v_shortest, v_unit) + 1) * v_unit]
        loop
            if v_candidate::float8 = v_double then
                v_shortest := v_candidate;
            end if;
        end loop;
    end if;

    v_digits := trim_scale(v_shortest)::text;
    if v_shortest < 1e-6 or v_shortest >= 1e21 then
        v_exponent := case
            when v_shortest < 1 then length(ltrim(v_digits, '0.')) - length(v_digits) + 1
            else length(v_digits) - 1
        end;
        v_digits := btrim(v_digits, '0.');
        v_digits := rtrim(left(v_digits, 1) || '.' || substr(v_digits, 2), '.') || 'e' || to_char(v_exponent, 'FMS999');
    end if;
    return case when p_number < 0 then '-' else '' end || v_digits;
end;
$$;

comment on function chain._canonical_number(numeric) is
'A number as ECMAScript writes its nearest double.';
