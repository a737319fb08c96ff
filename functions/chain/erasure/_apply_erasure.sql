create or replace function chain._apply_erasure(p_family text, p_record chain.erasure_records)
returns int
language plpgsql
as $$
declare
    v_table text;
    v_erased int;
begin
    if exists (
        select from chain._queued_events(p_family)
        where record_sha256 = p_record.record_sha256 and (event).seq is not null and obstacle is not null
    ) then
        return 0;
    end if;

    foreach v_table in array '{events, archived_events}'::text[] loop
        execute format($sql$
            update chain.%I as stored
            set (
                formula_version, event_id, received_at, occurred_at, chained_at, submitter, event_type, actor, resource,
                payload
            ) = (
                select
                    formula_version, event_id, received_at, occurred_at, chained_at, submitter, event_type, actor,
                    resource, payload
                from chain._stub(row(stored.*)::chain.events, gen_random_uuid())
            )
            from chain.stubs
            where stubs.record_sha256 = $1 and stored.family = $2
                and (stored.instance_id, stored.epoch, stored.shard, stored.seq)
                = (stubs.instance_id, stubs.epoch, stubs.shard, stubs.seq)
        $sql$, v_table) using p_record.record_sha256, p_family;
    end loop;

    delete from chain.erasure_queue where record_sha256 = p_record.record_sha256;
    get diagnostics v_erased = row_count;
    update chain.erasure_records set erased_at = clock_timestamp() where record_sha256 = p_record.record_sha256;
    return v_erased;
end;
$$;

comment on function chain._apply_erasure is
'Turns the events of a confirmed record into stubs, unless a hold or a floor has come since. Returns how many.';
