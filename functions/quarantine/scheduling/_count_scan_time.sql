create or replace function quarantine._count_scan_time(p_passes jsonb)
returns void
language plpgsql
as $$
declare
    v_spent record;
    v_lane tid;
begin
    if not quarantine._has_several_tenants() then
        return;
    end if;
    for v_spent in
        select (select tenant from quarantine.files where id = file_id), sum(seconds) as seconds, count(*) as scans
        from jsonb_to_recordset(p_passes) as (file_id uuid, seconds real)
        where seconds > 0
        group by 1
    loop
        select ctid into v_lane from quarantine.scan_times where tenant = v_spent.tenant
        order by changed_at desc limit 1
        for update skip locked;
        update quarantine.scan_times
        set seconds = quarantine._faded(seconds, changed_at) + v_spent.seconds,
            scans = quarantine._faded(scans, changed_at) + v_spent.scans,
            changed_at = clock_timestamp()
        where ctid = v_lane;
        if not found and v_spent.tenant is not null then
            insert into quarantine.scan_times (tenant, seconds, scans)
            values (v_spent.tenant, v_spent.seconds, v_spent.scans);
        end if;
    end loop;
end;
$$;

comment on function quarantine._count_scan_time is
'Adds the seconds of passes to their tenants'' scanner time. It never waits.';
