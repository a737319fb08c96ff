create or replace function quarantine.requeue_unscanned(
    p_worker text,
    p_limit int default 200
)
returns int
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_custom_plan -- Only a plan made for the call can use the partial indexes.
as $$
declare
    v_has_real_signatures boolean := exists (
        select from quarantine.scanner_status where worker = p_worker and problem is null and not test_signatures
    );
    v_file quarantine.files;
    v_count int := 0;
begin
    if not (select scanning from quarantine.policy) then
        return 0;
    end if;
    for v_file in
        select * from quarantine.files
        where deleted_at is null
            and (reason = 'scanning_off'
                or (v_has_real_signatures and test_signatures and scan_status in ('clean', 'skipped')))
        limit least(p_limit, 1000)
        for no key update skip locked
    loop
        perform quarantine._requeue(
            v_file,
            quarantine._service('scanner'),
            case when v_file.reason = 'scanning_off' then 'scanning_on' else 'real_signatures' end,
            p_bulk => true
        );
        v_count := v_count + 1;
    end loop;
    return v_count;
end;
$$;

comment on function quarantine.requeue_unscanned is
'Once scanning is on, requeues a batch of files that passed without a scan and, if the worker has real signatures, '
'files that passed under test signatures. Returns how many.';
