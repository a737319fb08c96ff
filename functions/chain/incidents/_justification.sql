create or replace function chain._justification(
    p_name text,
    p_text text
)
returns text
language plpgsql
immutable
as $$
declare
    v_text text := btrim(p_text, e' \t\r\n');
begin
    if v_text is null or length(v_text) not between 8 and 2000 then
        raise exception 'the % must have 8 to 2000 characters', p_name
            using errcode = 'LC007', hint = 'Write it for an auditor who reads it years from now.';
    end if;
    return v_text;
end;
$$;

comment on function chain._justification(text, text) is
'The reason or evidence that a person gave, trimmed. Refuses one that is too short or too long.';
