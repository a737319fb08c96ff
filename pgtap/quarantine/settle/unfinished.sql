select plan(7);

select fixture.upload() as file \gset

select is(fixture.pass(:'file', '{"unfinished": "shutdown"}'), 'deferred shutdown', 'a pass can hand its file back');
select is(
    fixture.pass(:'file', '{"unfinished": "timeout", "waited": 0.6}'), 'deferred outage',
    'waiting that took most of the deadline is to blame for a timeout'
);
select is(
    fixture.pass(:'file', '{"answer": "broken", "waited": 0.6}'), 'deferred outage', 'and for a scan that broke'
);
select is(attempts, 0, 'none of which costs an attempt') from quarantine.files;

select is(fixture.pass(:'file', '{"unfinished": "timeout", "waited": 0.5}'), 'deferred fault', 'or else the file');
select is(attempts, 1, 'which does') from quarantine.files;
select throws_ok(format($$select fixture.pass(%L, '{"unfinished": "bored"}')$$, :'file'), 'LZ902');

select * from finish();
