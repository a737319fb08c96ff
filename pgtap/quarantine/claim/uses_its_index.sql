select plan(2);

insert into quarantine.files (
    id, tenant, name, uploaded_by, submitter, object_key, size_bytes, sha256, scan_status, reason, due_at
)
select gen_random_uuid(), 'default', 'a', 'a', 'a', 'files/' || n, 1, sha256(''), 'error', 'attempts_exhausted', null
from generate_series(1, 5000) as n;
select fixture.upload() as waiting \gset
analyze quarantine.files;

begin;
select seq_tup_read + idx_tup_fetch as before from pg_stat_xact_user_tables where relname = 'files' \gset
select is(array_agg(file_id), array[:'waiting']::uuid[], 'the waiting file is claimed') from quarantine.claim('w', 4);
select cmp_ok(seq_tup_read + idx_tup_fetch - :before, '<', 10::int8, 'a claim reads no settled files')
from pg_stat_xact_user_tables
where relname = 'files';
commit;

select * from finish();
