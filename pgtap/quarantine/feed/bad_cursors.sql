select plan(2);

select feed_test.start(), feed_test.write(1, 5);
select feed_test.page() ->> 'next' as good \gset

select is_empty(format($$
    select bad from (
        select overlay(%1$L placing case substr(%1$L, place, 1) when 'x' then 'y' else 'x' end from place)
        from generate_series(1, length(%1$L)) as place
        union all
        select left(%1$L, place) from generate_series(0, length(%1$L) - 1) as place
        union all
        values (%1$L || '=='), (%1$L || e'\n'), (repeat('é', 50)), (repeat('A', 5000)), ('NOW')
    ) as mangled (bad)
    where feed_test.refusal(bad) <> 'LZ050'
$$, :'good'), 'a cursor that is changed or cut anywhere is refused, and not taken for lost history');

select is(
    feed_test.refusal((quarantine._feed_events('other', 'now', 1, null)).next_cursor), 'LZ050',
    'and so is another tenant''s'
);

select * from finish();
