-- An hour after midnight, the last uploads that took their id before it have long been committed.
create or replace function quarantine._count_past_days(
    p_tenant text,
    p_first_day date
)
returns void
language sql
set timezone = 'UTC'
as $$
    insert into quarantine.past_days (tenant, day, files)
    select p_tenant, midnight, (
        select count(*) from quarantine.files
        where tenant = p_tenant
            and id >= quarantine._first_id_at(midnight) and id < quarantine._first_id_at(midnight + interval '1 day')
    )
    from generate_series(p_first_day::timestamptz, now() - interval '25 hours', '1 day') as midnight
    where not exists (select from quarantine.past_days where tenant = p_tenant and day = midnight::date)
    on conflict do nothing;
$$;

comment on function quarantine._count_past_days is
'Counts the tenant''s files of each day that is over and has not been counted yet.';
