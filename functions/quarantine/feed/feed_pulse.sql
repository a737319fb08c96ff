create or replace function quarantine.feed_pulse()
returns bigint
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return chain._pulse();
end;
$$;

comment on function quarantine.feed_pulse is
'Changes whenever any feed grows, so that one cheap call can watch on behalf of every long poll.';
