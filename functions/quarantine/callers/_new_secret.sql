create or replace function quarantine._new_secret(p_prefix text)
returns text
language sql
as $$
    select p_prefix || replace(gen_random_uuid()::text || gen_random_uuid(), '-', '');
$$;

comment on function quarantine._new_secret is
'A bearer secret of 244 random bits.';
