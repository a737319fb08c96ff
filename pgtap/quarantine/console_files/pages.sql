select plan(7);

select fixture.open_console(), fixture.many_files(130, p_held => 2);

create function fixture.listed(p_search text, p_folder text, p_show text) returns setof text
language sql as $$
    with recursive pages (page) as (
        select quarantine.console_files(p_search, p_folder, p_show, null, fixture.at_console('auditor'))
        union all
        select quarantine.console_files(p_search, p_folder, p_show, page ->> 'next', fixture.at_console('auditor'))
        from pages where page ->> 'next' is not null
    )
    select item #>> '{file, name}' from pages, json_array_elements(page -> 'items') as item
$$;

select results_eq(
    'select fixture.listed(null, null, null)',
    $$select 'letter-' || n || '.pdf' from generate_series(1, 130) as n order by n % 2, n$$,
    'the pages have each file once: the held ones, then the others, newest first'
);
select results_eq(
    $$select fixture.listed(' TER-13', null, null)$$, '{letter-130.pdf, letter-13.pdf}'::text[], 'by part of a name'
);
select is_empty($$select fixture.listed('%', null, null)$$, 'in which no character is a wildcard');
select results_eq(
    $$select fixture.listed(upper(fixture.digest('7')), null, null)$$, '{letter-7.pdf}'::text[], 'by SHA-256'
);
select results_eq(
    $$select fixture.listed(id::text, null, null) from quarantine.files where name = 'letter-8.pdf'$$,
    '{letter-8.pdf}'::text[], 'by id'
);
select results_eq(
    $$select fixture.listed('9.', 'case-1', 'clean')$$, '{letter-29.pdf, letter-39.pdf}'::text[], 'filters combine'
);
select throws_ok(
    $$select quarantine.console_files(null, null, null, 'held_7', fixture.at_console('auditor'))$$,
    'LZ030', null, 'a broken cursor is refused'
);

select * from finish();
