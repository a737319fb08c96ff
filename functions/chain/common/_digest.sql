create or replace function chain._digest(p_text text)
returns text
language sql
stable
as $$
    select encode(sha256(convert_to(p_text, 'UTF8')), 'hex');
$$;

comment on function chain._digest(text) is
'A text''s SHA-256 in hexadecimal. Events hold this in place of free text, which could never be erased.';
