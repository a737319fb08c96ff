create or replace function chain._propose_erasure(p_family text)
returns void
language plpgsql
as $$
declare
    v_instance_id uuid := (chain._instance(p_family)).instance_id;
    v_erasure chain.erasures;
    v_events chain.events[];
    v_record text;
begin
    -- The oldest request all of whose events are anchored and free to go.
    select * into v_erasure from chain.erasures where erasure_id in (
        select erasure_id from chain._queued_events(p_family)
        left join chain._anchored_seqs(p_family)
            on (instance_id, epoch, shard) = ((event).instance_id, (event).epoch, (event).shard)
        group by erasure_id
        having bool_and(((event).seq <= anchored_through and obstacle is null) is true)
    )
    order by requested_at limit 1;
    if not found then
        return;
    end if;

    -- The verifier reads each of them again before it confirms, and later anchors wait, so a record is limited.
    v_events := array(
        select event from chain._queued_events(p_family) where erasure_id = v_erasure.erasure_id
        order by (event).epoch, (event).shard, (event).seq limit 1000
    );
    v_record := chain._erasure_record(v_erasure, v_events);

    insert into chain.erasure_records (record_sha256, erasure_id, instance_id, record)
    values (sha256(convert_to(v_record, 'UTF8')), v_erasure.erasure_id, v_instance_id, v_record);
    insert into chain.stubs (instance_id, epoch, shard, seq, record_sha256)
    select instance_id, epoch, shard, seq, sha256(convert_to(v_record, 'UTF8')) from unnest(v_events);
    update chain.erasure_queue set record_sha256 = sha256(convert_to(v_record, 'UTF8'))
    where (event_id, family, tenant) in (select event_id, family, tenant from unnest(v_events));
end;
$$;

comment on function chain._propose_erasure is
'Writes the next record of an erasure, for the emitter to sign.';
