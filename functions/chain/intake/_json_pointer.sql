create or replace function chain._json_pointer(p_key text)
returns text
language sql
immutable
as $$
    select '/' || replace(replace(p_key, '~', '~0'), '/', '~1');
$$;

comment on function chain._json_pointer(text) is
'One step of an RFC 6901 JSON Pointer.';
