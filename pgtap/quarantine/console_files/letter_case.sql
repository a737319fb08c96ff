select plan(1);

select fixture.open_console(), fixture.upload('{"name": "Évelyne ÖZ.pdf"}'), fixture.upload('{"name": "other.pdf"}');
select is(
    quarantine.console_files('évelyne', null, null, null, fixture.at_console('auditor')) #>> '{items, 0, file, name}',
    'Évelyne ÖZ.pdf', 'a search ignores the case of all letters'
);

select * from finish();
