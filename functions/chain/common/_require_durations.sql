-- Constraints compare intervals as if a month had 30 days. So -100 years 36010 days passes for ten days, while on the
-- calendar it leads more than a year into the past.
create or replace function chain._require_durations(
    p_table regclass,
    p_row jsonb,
    p_sqlstate text
)
returns void
language plpgsql
stable
as $$
declare
    v_name text;
begin
    select attname into v_name
    from pg_attribute,
        jsonb_path_query(p_row -> attname::text, 'strict $.** ? (@.type() == "string")') as item,
        cast(case when atttypid in ('interval'::regtype, 'interval[]'::regtype) then item #>> '{}' end as interval)
            as duration
    where attrelid = p_table and not (
        date_trunc('month', duration) between '0' and date_trunc('day', duration)
        and duration between date_trunc('day', duration) and '1000 years'
    );
    if found then
        raise exception '% must be at most 1000 years, with no negative part', v_name
            using errcode = p_sqlstate, hint = 'Nothing was changed.';
    end if;
end;
$$;

comment on function chain._require_durations(regclass, jsonb, text) is
'Refuses a row of settings in which a duration would lead backwards, or past the end of the calendar.';
