select plan(3);

select fixture.open_console(), fixture.many_files(600, p_held => 2);
select fixture.upload('{"name": "Größe 日本語 a\"b,{c}.PDF"}') as file \gset

create function pg_temp.missed(p_file uuid) returns setof text language sql as $$
    select piece
    from quarantine.files, generate_series(1, 21) as start, generate_series(1, 21) as size,
        substr(lower(name), start, size) as piece
    where id = p_file and coalesce(p_file <> all(quarantine._search_by_name('default', piece)), piece !~ '^[.pdfer]*$')
$$;

select is_empty(format('select pg_temp.missed(%L)', :'file'), 'each part of a name finds a file that waits');
select fixture.pass(:'file');
select is_empty(format('select pg_temp.missed(%L)', :'file'), 'and one that has its verdict');
select is(quarantine._search_by_name('other', 'größe'), '{}', 'but not for another tenant');

select * from finish();
