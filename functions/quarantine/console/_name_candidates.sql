-- Wherever the part stands in a name, the name's pieces start at its first, second or third character.
create or replace function quarantine._name_candidates(
    p_part text
)
returns setof quarantine.files
language sql
stable
as $$
    select * from quarantine.files
    where scan_status <> 'pending' and (
        quarantine._triples(lower(name)) @> trim_array(quarantine._triples(p_part), 1)
        or quarantine._triples(lower(name)) @> trim_array(quarantine._triples(substr(p_part, 2)), 1)
        or quarantine._triples(lower(name)) @> trim_array(quarantine._triples(substr(p_part, 3)), 1)
    )
    offset 0;
$$;

comment on function quarantine._name_candidates is
'From the index of names, the files with a verdict whose name may have that part of five or more characters.';
