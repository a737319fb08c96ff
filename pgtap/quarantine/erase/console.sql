select plan(3);

select fixture.open_console();
select fixture.file('skipped') as file \gset
select fixture.at_console('supervisor', '{"sub": "sue", "name": "Sue Adeyemi"}') as sue \gset
select quarantine.open_session(:'sue'::jsonb -> 'console'), quarantine.refuse(:'file', 'no', null, :'sue');
select quarantine._erase_rows(
    quarantine._console_person(:'sue'::jsonb -> 'console', null), 'sue', array[:'file'::uuid]
);

select is_empty('select from quarantine.people', 'erasing someone forgets their name');
select is_empty('select from quarantine.sessions', 'ends their sessions');
select is((fixture.row(:'file')).refused_by, quarantine._erased_person(), 'and clears them from a refusal');

select * from finish();
