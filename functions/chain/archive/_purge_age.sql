-- PostgreSQL compares intervals as if a year had 360 days, so compare the dates that they lead to.
create or replace function chain._purge_age(p_family chain.families)
returns interval
language sql
stable
as $$
    select case when p_family.purge_after is not null then
        now() - least(now() - p_family.purge_after, now() - p_family.retention_floor)
    end;
$$;

comment on function chain._purge_age(chain.families) is
'How old an event must be for a purge, or null if none may go.';
