select plan(9);

select fixture.open_console(), fixture.many_files(60, p_held => 20);
create function fixture.next(p_sub text, p_queue text, p_after text default null) returns text language sql as $$
    select (fixture.row(quarantine.console_next(
        null, null, p_queue, (select id from quarantine.files where name = p_after),
        fixture.at_console('supervisor', jsonb_build_object('sub', p_sub))
    ))).name
$$;

select is(fixture.next('ada', 'to_review'), 'letter-59.pdf', 'the oldest comes first');
select is(fixture.next('ada', 'to_review'), 'letter-59.pdf', 'and stays the person''s own');
select is(fixture.next('bo', 'to_review'), 'letter-58.pdf', 'a colleague gets another');
select is(fixture.next('ada', 'to_review', 'letter-59.pdf'), 'letter-57.pdf', 'which the first passes over');
update quarantine.people set given_at = now() - interval '6 minutes';
select is(fixture.next('cy', 'to_review', 'letter-59.pdf'), 'letter-58.pdf', 'until it has been left too long');
select is(fixture.next('cy', 'to_review', 'letter-1.pdf'), null, 'the queue has an end');

select quarantine.refuse(id, 'no') from quarantine.files where name = 'letter-60.pdf';
select quarantine.accept(id) from quarantine.files where name = 'letter-59.pdf';
select is(fixture.next('ada', 'to_decide'), 'letter-40.pdf', 'a refused file has left its queue');
select is(
    quarantine.console_queues(fixture.at_console('auditor'))::jsonb - 'most', '{"to_review": 56, "to_decide": 2}',
    'and the counts'
);
select is(
    quarantine.console_queues(fixture.at_console('auditor', '{"folders": ["case-1"]}'))::jsonb - 'most',
    '{"to_review": 19, "to_decide": 1}', 'which are of the person''s own folders'
);

select * from finish();
