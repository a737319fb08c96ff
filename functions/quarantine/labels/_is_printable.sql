create or replace function quarantine._is_printable(p_text text)
returns boolean
language sql
immutable
as $$
    select p_text !~ '[\x01-\x1f\x7f-\x9f\u2028\u2029\u202d\u202e]';
$$;

comment on function quarantine._is_printable is
'Whether a text has no control, no line or paragraph separator, and no override that makes fdp.exe read as exe.pdf.';
