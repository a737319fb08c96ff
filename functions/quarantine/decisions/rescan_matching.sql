create or replace function quarantine.rescan_matching(
    p_scan_status text default null,
    p_signature text default null,
    p_scanned_from timestamptz default null,
    p_scanned_before timestamptz default null,
    p_tenant text default null,
    p_after uuid default null,
    p_limit int default 1000
)
returns setof uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_custom_plan -- The filters that were given must choose the index.
as $$
declare
    v_caller quarantine.caller := quarantine._operator();
    v_file quarantine.files;
begin
    if num_nonnulls(p_scan_status, p_signature, p_scanned_from, p_scanned_before) = 0
        or p_scan_status not in ('clean', 'infected', 'skipped', 'error')
    then
        raise exception 'name a status (clean, infected, skipped or error), a signature or a date'
            using errcode = 'LZ030', hint = 'Files are not viewable until their new verdict, so choose narrowly.';
    elsif p_tenant is not null then
        v_caller := quarantine._operator_in(p_tenant);
    end if;

    for v_file in
        select * from quarantine.files
        where quarantine._state_allows(files, 'rescan')
            and (p_scan_status is null or scan_status = p_scan_status)
            and (p_signature is null or signature in (p_signature, p_signature || '.UNOFFICIAL'))
            and (p_scanned_from is null or coalesce(scanned_at, queued_at) >= p_scanned_from)
            and (p_scanned_before is null or coalesce(scanned_at, queued_at) < p_scanned_before)
            and (p_tenant is null or tenant = p_tenant)
            and (p_after is null or id > p_after)
        order by id
        limit p_limit
        for no key update
    loop
        return next (quarantine._requeue(v_file, v_caller, 'bulk_rescan', p_bulk => true)).id;
    end loop;
end;
$$;

comment on function quarantine.rescan_matching is
'Rescans a batch of the settled files that match every filter given, behind live uploads. Returns their ids in '
'order: pass the last as p_after until none come back.';
