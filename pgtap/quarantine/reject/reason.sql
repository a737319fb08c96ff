select plan(6);

select fixture.file('clean') as file \gset
select quarantine.reject(:'file', null, fixture.caller('kim'), ' Page 2 is missing ')::jsonb as rejected \gset

select is(:'rejected'::jsonb ->> 'review_reason', 'Page 2 is missing', 'the reason is kept');
select matches(:'rejected'::jsonb ->> 'message', 'rejected', 'and the message tells of the rejection');
select is(payload #>> '{data, reason_sha256}', fixture.digest('Page 2 is missing'), 'the event has only its digest')
from fixture.events where payload ->> 'type' = 'file.rejected';
select throws_ok(
    format('select quarantine.reject(%L, null, null, %L)', :'file', repeat('é', 501)), 'LZ015', null, 'it is bounded'
);
select is(quarantine.accept(:'file') ->> 'review_reason', null, 'accepting clears it');
select quarantine.reject(:'file', p_reason => 'Wrong person');
select quarantine.delete(:'file');
select is((fixture.row(:'file')).review_reason, null, 'and so does deleting');

select * from finish();
