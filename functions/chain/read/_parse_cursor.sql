create or replace function chain._parse_cursor(
    p_cursor text,
    out occurred_at timestamptz,
    out event_id uuid
)
language plpgsql
stable
as $$
begin
    occurred_at := chain._parse_time(split_part(p_cursor, '_', 1));
    event_id := substring(p_cursor from '_([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$')::uuid;
    if p_cursor is not null and num_nulls(occurred_at, event_id) > 0 then
        raise exception 'that is not a cursor of this list' using errcode = 'LC007', hint = 'Pass `next` unchanged.';
    end if;
end;
$$;

comment on function chain._parse_cursor(text) is
'The time and id of the event at which the previous page ended. Both are null for the first page.';
