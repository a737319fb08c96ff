create or replace function chain._refuse_event(
    p_sqlstate text,
    p_index int,
    p_path text,
    p_problem text,
    p_hint text
)
returns void
language plpgsql
as $$
begin
    raise exception '%', coalesce(nullif(left(p_path, 200), ''), 'the event') || ' ' || p_problem using
        errcode = p_sqlstate,
        detail = jsonb_build_object('index', p_index, 'path', p_path),
        hint = p_hint;
end;
$$;

comment on function chain._refuse_event(text, int, text, text, text) is
'Refuses a whole call because of one event. The detail holds its index, from 1, and a JSON Pointer into it.';
