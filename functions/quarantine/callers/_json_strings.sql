create or replace function quarantine._json_strings(p_value jsonb)
returns text[]
language sql
immutable
as $$
    select array(select item #>> '{}' from jsonb_path_query(p_value, 'lax $[*] ? (@.type() == "string")') as item);
$$;

comment on function quarantine._json_strings is
'The strings in a JSON array, or the one string. Anything else gives none.';
