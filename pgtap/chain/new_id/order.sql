select plan(3);

create temporary table made as select chain._new_id() as id from generate_series(1, 5000);

select is_empty($$select id from made where id::text !~ '^.{14}7.{4}[89ab]'$$, 'version 7, in the standard variant');
select is_empty($$
    select id from made
    where to_timestamp(('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 1000.0)
        not between now() - interval '1 minute' and clock_timestamp()
$$, 'it starts with the milliseconds');

create function pg_temp.in_turn() returns setof uuid language plpgsql as $$
declare
    v_made_by timestamptz;
begin
    for v_turn in 1 .. 2000 loop
        return next chain._new_id();
        v_made_by := clock_timestamp();
        while clock_timestamp() = v_made_by loop
        end loop;
    end loop;
end;
$$;
select is_empty($$
    select id from (
        select id, lag(id) over (order by turn) as before from pg_temp.in_turn() with ordinality as ids (id, turn)
    ) as pairs where id <= before
$$, 'an id of a later microsecond sorts later');

select * from finish();
