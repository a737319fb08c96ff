-- Each rule has its own branch, because PL/pgSQL sets up an expression once in each transaction that reaches it.
create or replace function chain._check_fields(
    p_event jsonb,
    p_index int,
    p_family chain.families,
    p_names text[]
)
returns jsonb
language plpgsql
as $$
declare
    v_name text;
    v_kind text;
    v_given text;
    v_time text;
    v_problem text;
begin
    if p_event - p_names <> '{}' then
        perform chain._refuse_event(
            'LC003', p_index, chain._json_pointer(min(unknown)),
            format('is not a field of the family %s', p_family.family),
            format('Its fields are event_id, %s.', array_to_string(p_names, ', '))
        ) from jsonb_object_keys(p_event - p_names) as unknown;
    end if;

    foreach v_name in array p_names loop
        v_kind := p_family.fields ->> v_name;
        v_given := jsonb_typeof(p_event -> v_name);
        if v_given is null or v_given = 'null' then
            if v_name = any(p_family.required) then
                v_problem := 'is missing';
            elsif v_given = 'null' then
                p_event := p_event - v_name;
            end if;
        elsif v_kind = 'text' then
            if v_given <> 'string' or octet_length(p_event ->> v_name) not between 1 and 1024 then
                v_problem := 'must be a string of 1 to 1024 bytes';
            elsif v_name = 'type' and not (p_event ->> v_name) ^@ any(p_family.type_prefixes) then
                v_problem := 'must start with one of ' || array_to_string(p_family.type_prefixes, ' ');
            end if;
        elsif v_kind = 'object' then
            if v_given <> 'object' then
                v_problem := 'must be an object';
            end if;
        elsif v_kind = 'time' then
            v_time := chain._utc(chain._parse_time(p_event ->> v_name));
            if v_time is null then
                v_problem := 'must be a time with an offset, like 2026-01-31T09:30:00Z';
            end if;
            p_event := p_event || jsonb_build_object(v_name, v_time);
        elsif v_given <> 'array' or p_event -> v_name = '[]'
            or p_event -> v_name @? 'strict $[*] ? (@.type() != "string")'
        then
            v_problem := 'must be an array of one or more strings';
        end if;
        if v_problem is not null then
            perform chain._refuse_event(
                'LC003', p_index, chain._json_pointer(v_name), v_problem,
                'Nothing was logged. Mend it and send all again.'
            );
        end if;
    end loop;
    return p_event;
end;
$$;

comment on function chain._check_fields(jsonb, int, chain.families, text[]) is
'Checks an event, less its id, against its family''s rules. Returns it without its null fields, with times in UTC.';
