-- The index cuts names into pieces of three characters. In a name that matches, a piece starts at the first, second or
-- third character of the search text.
create or replace function quarantine._name_candidates(p_part text)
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
'From the index of names, the files with a verdict whose name may contain the text, of five or more characters.';
