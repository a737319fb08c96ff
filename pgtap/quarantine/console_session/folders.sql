select plan(4);

select fixture.open_console();

select is((quarantine.console_families(fixture.at_console('supervisor')))[1], 'files', 'files is the default family');
select is(
    quarantine.console_families(fixture.at_console('supervisor', '{"folders": ["a"]}')), '{access, audit}',
    'but is not offered to someone who is confined to folders'
);
select is(
    quarantine.console_session(fixture.at_console('caseworker', '{"folders": ["a"]}')) ->> 'scopes',
    '["read","upload","decide"]', 'one folder is enough to upload'
);
select is(
    quarantine.console_session(fixture.at_console('caseworker', '{"folders": []}')) ->> 'scopes',
    '["read","decide"]', 'none is not'
);

select * from finish();
