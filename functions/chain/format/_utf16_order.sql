-- UTF-16 puts U+E000 to U+FFFF after every other character, so those get the highest character as a prefix, and
-- that character itself gets the lowest as a suffix.
create or replace function chain._utf16_order(p_key text)
returns text
language sql
immutable
as $$
    select case
        when octet_length(p_key) = length(p_key) then p_key
        else regexp_replace(
            replace(p_key, chr(1114111), chr(1114111) || chr(1)), '[\uE000-\uFFFF]', chr(1114111) || '\&', 'g'
        )
    end;
$$;

comment on function chain._utf16_order(text) is
'A sort key whose byte order is the UTF-16 order of the key.';
