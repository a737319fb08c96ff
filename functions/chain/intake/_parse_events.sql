create or replace function chain._parse_events(
    p_texts text[]
)
returns jsonb[]
language plpgsql
as $$
declare
    v_text text;
    v_events jsonb[] := array[]::jsonb[];
begin
    foreach v_text in array p_texts loop
        v_events := v_events || v_text::jsonb;
    end loop;
    return v_events;
exception when data_exception or program_limit_exceeded then
    perform chain._refuse_event(
        'LC003', cardinality(v_events) + 1, '', 'cannot be stored: ' || sqlerrm, 'Nothing was logged.'
    );
    return null;
end;
$$;

comment on function chain._parse_events(text[]) is
'Events as jsonb. One that jsonb cannot hold is refused by its index.';
