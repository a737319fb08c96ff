-- PostgreSQL reads 30 as seconds and 3M as minutes, so data meant to be kept for months would be removed at once. In a
-- retention setting, 3m and 1:30 are refused too.
create or replace function chain._require_clear_units(
    p_table regclass,
    p_changes jsonb,
    p_sqlstate text
)
returns void
language plpgsql
stable
as $$
declare
    v_name text;
begin
    select key into v_name
    from jsonb_each_text(p_changes)
    join pg_attribute on attrelid = p_table and attname = key
    where atttypid in ('interval'::regtype, 'interval[]'::regtype)
        and (
            value ~ '(^|[^0-9.:])[0-9.]*[1-9][0-9.]*\s*([],"}]|$)|[0-9]\s*M(?![A-Za-z])'
            or key ~ '^(keep|archive|purge|retention)_' and (
                value ~ '[0-9]\s*m(?![A-Za-z])'
                -- A word, ISO 8601, zero, or numbers with units and then perhaps 12:00:00.
                or value !~* '^\s*([a-z]+|P[0-9a-z.]+|0|([-+]?[0-9.]+\s*[a-z]+[\s,]*)*([-+]?\d+:\d\d:[0-9.]+)?)\s*$'
            )
        );
    if found then
        raise exception '% needs a clear unit', v_name
            using errcode = p_sqlstate, hint = 'Write it like 90s, 30 days or 3 months. Nothing was changed.';
    end if;
end;
$$;

comment on function chain._require_clear_units(regclass, jsonb, text) is
'Refuses changes to a table of settings in which a duration has no unit, or one that is easily misread.';
