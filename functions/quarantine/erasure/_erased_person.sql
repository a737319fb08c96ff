create or replace function quarantine._erased_person()
returns text
language sql
immutable
as $$
    select 'lazaretto:erased';
$$;

comment on function quarantine._erased_person is
'What stands in a row in the place of an erased person.';
