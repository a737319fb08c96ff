create or replace function chain._base64url(p_bytes bytea)
returns text
language sql
immutable
as $$
    select rtrim(replace(replace(replace(encode(p_bytes, 'base64'), e'\n', ''), '+', '-'), '/', '_'), '=');
$$;

comment on function chain._base64url(bytea) is
'Base64 as JOSE writes it: URL-safe, in one line, without padding.';
