select plan(4);

select fixture.open_console(), quarantine.create_tenant('other');
insert into quarantine.people (tenant, actor, name) values ('other', 'stranger', 'Sam Stranger');
select fixture.at_console('caseworker', '{"sub": "u1", "name": "Ada Old"}') as ada \gset
select quarantine.console_session(:'ada');
select quarantine.console_session(fixture.at_console('caseworker', '{"sub": "u2", "preferred_username": "bo"}'));

select is(
    quarantine.console_session(fixture.at_console('caseworker', '{"sub": "u1", "name": "Ada New"}')) ->> 'name',
    'Ada New', 'the latest name counts'
);
select is(quarantine.console_session(fixture.at_console('auditor')) ->> 'name', 'auditor', 'or else the sub');
select is(
    quarantine.console_names('{u1, u2, auditor, stranger}', :'ada')::jsonb, '{"u1": "Ada New", "u2": "bo"}',
    'colleagues see each other''s names, and not another tenant''s'
);
select quarantine.accept(fixture.file('clean'), null, :'ada');
select results_eq(
    $$select payload ->> 'actor', payload::text like '%Ada%' from fixture.events
    where payload ->> 'type' = 'file.accepted'$$, $$values ('u1', false)$$, 'an event has only the sub'
);

select * from finish();
