create or replace view chain.erasure_list as
select
    erasures.erasure_id,
    erasures.tenant,
    erasures.reason,
    erasures.requested_by,
    erasures.requested_at,
    (
        select count(*) from chain.erasure_queue as queue where queue.erasure_id = erasures.erasure_id
    ) as events_waiting,
    (
        select count(*) from chain.erasure_records as records
        inner join chain.stubs on records.record_sha256 = stubs.record_sha256
        where records.erasure_id = erasures.erasure_id and records.erased_at is not null
    ) as events_erased,
    exists (
        select from chain.erasure_records as records
        where records.erasure_id = erasures.erasure_id and records.anchor_seq is null
    ) as awaits_signature
from chain.erasures;

comment on view chain.erasure_list is
'Every erasure that was asked for. It is done once no event waits.';
