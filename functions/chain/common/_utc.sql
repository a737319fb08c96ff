create or replace function chain._utc(p_time timestamptz)
returns text
language sql
stable
as $$
    select to_char(p_time at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"');
$$;

comment on function chain._utc(timestamptz) is
'RFC 3339 in UTC, whatever the session''s time zone.';
