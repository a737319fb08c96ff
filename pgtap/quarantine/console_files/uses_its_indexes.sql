select plan(1);

select fixture.open_console(), fixture.many_files(20000, p_held => 200);
vacuum analyze quarantine.files;

create function fixture.rows_read(p_search text, p_folder text, p_show text, p_cursor text) returns bigint
language plpgsql as $$
declare
    c_read constant text := 'select seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables where relname = $1';
    v_before bigint;
    v_after bigint;
begin
    execute c_read into v_before using 'files';
    perform quarantine.console_files(p_search, p_folder, p_show, p_cursor, fixture.at_console('auditor'));
    execute c_read into v_after using 'files';
    return v_after - v_before;
end;
$$;

select is_empty($$
    with deep as (select id::text from quarantine.files where name = 'letter-15000.pdf')
    select * from (
        select null, null, unnest(
            '{null, held, skipped, infected, error, flagged, pending, clean, released, accepted, rejected}'::text[]
                || '{unfinished, refused, to_review, to_decide}'
        ), null
        union all select null, null, null, walk || id from deep, unnest('{held_, rest_}'::text[]) as walk
        union all select null, null, 'to_review', 'rest_' || id from deep
        union all select id, null, null, null from deep
        union all values (fixture.digest('7'), null, null, null), ('letter', null, null, null),
            ('no such name', 'case-700', null, null), ('no such name', null, null, null),
            ('letter-15000', null, null, null), ('letter-15001', null, 'to_review', null)
    ) as lists (search, folder, show, cursor)
    where fixture.rows_read(search, folder, show, cursor) > 200
$$, 'of 20,000 files, no list reads more than 200');

select * from finish();
