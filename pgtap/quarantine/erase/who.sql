select plan(14);

select fixture.worker();
select fixture.file('clean') as staffs, fixture.file('clean') as own, fixture.file('skipped') as released \gset
update quarantine.files set uploaded_as_staff = false where id = :'own';
update quarantine.files set uploaded_by = 'someone' where id = :'released';
select quarantine.override(
    p_file_id => :'released', p_reason => 'Opened with its password',
    p_caller => fixture.caller('uploader', 'supervisor'),
    p_revision => (fixture.row(:'released')).revision
);
select quarantine.erase('default', '{"person": "uploader"}', 'Request 17 of 2026') as plan \gset
prepare erase as select quarantine.erase('default', $1, 'Asked for by uploader', true);

select ok(:'plan'::jsonb -> 'files' @> jsonb_build_array(
    jsonb_build_object('file_id', :'own', 'outcome', 'goes'),
    jsonb_build_object('file_id', :'staffs', 'why', 'uploaded as staff')
), 'an upload for oneself goes, and one as staff stays');
select ok(
    :'plan'::jsonb -> 'events' @> '[{"type": "file.scan_overridden", "outcome": "stays"}]', 'no release is hidden'
);
select is(
    quarantine.erase('default', jsonb_build_object('events', array[event_id]), 'Request 18') #>> '{events, 0, why}',
    'a verdict on a file that stays', 'nor is a verdict, even when it is named'
)
from chain._erasable_events('default') where (event_type, resource) = ('file.scan_completed', 'file/' || :'staffs');
select is_empty('select from quarantine.files where deleted_at is not null', 'a dry run changes nothing');

select quarantine.place_hold(p_tenant => 'default', p_folder => 'case-1', p_reason => 'Litigation');
select throws_like($$execute erase('{"person": "uploader"}')$$, '%forbidden by the legal hold%', 'a hold refuses it');
select quarantine.release_hold(id) from quarantine.holds;
select throws_ok($$execute erase('{"person": "lazaretto:scanner"}')$$, 'LZ030', null, 'a program is no person');
select throws_ok(format('execute erase(%L)', jsonb_build_object('events', array[:'own'])), 'LZ030');

select quarantine.create_ticket('case-1', null, null, null, null, fixture.caller(maker))
from unnest('{uploader, someone}'::text[]) as maker;
execute erase('{"person": "uploader"}');
select results_eq('select actor from quarantine.tickets', $$values ('someone')$$, 'their tickets go, and no others');
select results_eq(
    'select id, uploaded_by from quarantine.files where deleted_at is not null',
    format($$values (%L::uuid, 'lazaretto:erased')$$, :'own'), 'only their own file is deleted'
);
select is((select reason from chain.erasure_list), 'Asked for by [erased]', 'the reason does not name them');
select is_empty('select from quarantine.disagreements_with_chain()', 'the rows still agree with the chain');
select lives_ok(format('execute erase(%L)', jsonb_build_object('files', array[:'staffs'])), 'a named file goes');

insert into quarantine.people (tenant, actor, name) values ('default', 'reader', 'Robin Reader');
execute erase('{"person": "reader"}');
select is_empty($$select from quarantine.people where actor = 'reader'$$, 'a name goes even if no event does');
select is(count(*), 2::bigint, 'and that asks nothing of the chain') from chain.erasures;

select * from finish();
