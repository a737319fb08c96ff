create or replace function chain.erase_due()
returns int
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '5s'
as $$
declare
    v_family text;
    v_record chain.erasure_records;
    v_instance_id uuid;
    v_erased int := 0;
begin
    for v_family in select distinct family from chain.erasure_queue order by family loop
        continue when (chain._lock_for_archiving(v_family)).family is null;
        v_instance_id := (chain._instance(v_family)).instance_id;

        select * into v_record from chain.erasure_records where instance_id = v_instance_id and erased_at is null;
        if v_record.anchor_seq <= (chain._trusted_anchor(v_instance_id)).seq then
            v_erased := v_erased + chain._apply_erasure(v_family, v_record);
        end if;

        -- These were purged or dismissed meanwhile, or their instance was sealed.
        delete from chain.erasure_queue as queue
        where family = v_family
            and not exists (select from chain._find_staged(family, tenant, event_id))
            and not exists (
                select from chain._find_event(queue.family, queue.tenant, queue.event_id)
                where instance_id = v_instance_id
            )
            and not exists (
                select from chain.erasure_records
                where record_sha256 = queue.record_sha256 and instance_id = v_instance_id
            );

        if not exists (select from chain.erasure_records where instance_id = v_instance_id and erased_at is null) then
            perform chain._propose_erasure(v_family);
        end if;
    end loop;
    return v_erased;
end;
$$;

comment on function chain.erase_due is
'The archiver''s next step of each erasure: it erases what a confirmed anchor allows, and proposes the next record. '
'Returns how many events went.';
