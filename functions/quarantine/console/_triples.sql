-- A slash is a safe separator, because no file name contains one.
create or replace function quarantine._triples(p_text text)
returns text[]
language sql
immutable
as $$
    select string_to_array(regexp_replace(p_text, '...', '\&/', 'g'), '/');
$$;

comment on function quarantine._triples is
'A text cut into pieces of three characters. The last element is the remainder, which may be empty.';
