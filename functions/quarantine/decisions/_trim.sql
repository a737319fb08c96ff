create or replace function quarantine._trim(p_text text)
returns text
language sql
immutable
as $$
    select regexp_replace(
        coalesce(p_text, ''), format('^%1$s|%1$s$', '[\s\u00a0\u1680\u2000-\u200b\u202f\u205f\u3000\ufeff]+'), '', 'g'
    );
$$;

comment on function quarantine._trim is
'What a person typed, without blanks of any script at its ends. Empty for null.';
