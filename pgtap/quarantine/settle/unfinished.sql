select plan(12);

select fixture.upload() as file \gset

select is(fixture.pass(:'file', '{"unfinished": "shutdown"}'), 'deferred shutdown', 'a pass can hand its file back');
select is(
    fixture.pass(:'file', '{"unfinished": "timeout", "waited": 0.6}'), 'deferred outage',
    'waiting that took most of the deadline is to blame for a timeout'
);
select is(
    fixture.pass(:'file', '{"answer": "broken", "waited": 0.6}'), 'deferred outage', 'and for a scan that broke'
);
select is(fixture.pass(:'file', jsonb_build_object('unfinished', cause)), 'deferred outage', cause || ' is an outage')
from unnest('{store_unreachable, clamd_changed, no_scratch_space, no_unpacker}'::text[]) as cause;
select is(attempts, 0, 'none of which costs an attempt') from quarantine.files;

select is(fixture.pass(:'file', '{"unfinished": "timeout", "waited": 0.5}'), 'deferred fault', 'or else the file');
select is(attempts, 1, 'which does') from quarantine.files;
select is(fixture.pass(:'file', '{"unfinished": "unpacker_broke"}'), 'deferred fault', 'as may a broken unpacker be');
select throws_ok(format($$select fixture.pass(%L, '{"unfinished": "bored"}')$$, :'file'), 'LZ902');

select * from finish();
