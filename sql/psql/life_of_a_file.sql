-- Plays the API and a worker by hand, as the owner, in a transaction that is rolled back.
begin;

select encode(sha256('hello'), 'hex') as digest \gset
select jsonb_build_object('key', encode(sha256(secret::bytea), 'hex')) as caller
from quarantine.create_key('default', 'by hand', '{upload, read}') \gset

-- The API has stored five bytes, and registers them.
select file ->> 'id' as id
from quarantine.register('files/by-hand', 5, :'digest', '{"name": "hello.zip"}', :'caller') \gset

-- A worker says what its clamd is, claims what is due, and reports what it saw.
select jsonb_build_object('engine', '1.4.6', 'definitions', '1', 'definitions_at', now()) as clamd \gset
select problem
from quarantine.report_scanner(
    'by hand', :'clamd'::jsonb || '{"unpacker": [], "failed_probes": [], "probed_bytes": 2097152000}'
);

select to_jsonb(claimed) as claim from quarantine.claim('by hand', 1000) as claimed where file_id = :'id' \gset
select outcome, reason
from quarantine.settle(:'claim'::jsonb || :'clamd'::jsonb || jsonb_build_object(
    'sha256', :'digest', 'block_digests', :'digest', 'media_type', 'application/zip',
    'answer', 'ok', 'parts', '[{"path": "payslip.pdf", "listed": true, "unread": "encrypted"}]'::jsonb
));

-- You release it, and the API opens it.
select quarantine.override(:'id', 'Opened with the password') ->> 'message' as message;
select object_key, sha256 from quarantine.open(:'id', false, :'caller');

rollback;
