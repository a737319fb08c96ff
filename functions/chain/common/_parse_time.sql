create or replace function chain._parse_time(p_text text)
returns timestamptz
language plpgsql
stable
as $$
declare
    -- The offset is applied here, because PostgreSQL takes none beyond 15:59.
    v_sign_at int := length(rtrim(p_text, '0123456789:'));
    v_offset text := rpad(replace(substr(p_text, v_sign_at + 1), ':', ''), 4, '0');
    v_utc timestamp;
begin
    if p_text !~* '^\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d(\.\d{1,18})?(z|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)$' then
        return null;
    end if;
    v_utc := left(p_text, v_sign_at - 1)::timestamp
        + make_interval(hours => left(v_offset, 2)::int, mins => right(v_offset, 2)::int)
        * case substr(p_text, v_sign_at, 1) when '-' then 1 else -1 end;
    return case when v_utc >= '0001-01-01' and v_utc < '10000-01-01' then v_utc at time zone 'UTC' end;
exception when data_exception then
    return null;
end;
$$;

comment on function chain._parse_time(text) is
'An RFC 3339 time, or one as psql prints it. Null for anything else, such as a time with no offset.';
