select plan(2);

select (quarantine.begin_upload(5, '{}', null, fixture.caller())).file_id as file \gset
select object_key as part from quarantine.reserve_part(:'file', 0, fixture.caller()) \gset
select quarantine.add_part(:'file', 0, :'part', 5, fixture.digest('hello'), fixture.caller());
select fixture.claim(:'file') ->> 'object_key' as assembly \gset
select quarantine.delete(:'file');

select set_eq('select quarantine.claim_deletions()', array[:'part'], 'the parts go at once');
select ok(due_at > now() + interval '2 minutes', 'and the assembly once its pass can no longer be writing it')
from quarantine.pending_deletions
where object_key = :'assembly';

select * from finish();
