create or replace function chain._payload(
    p_event jsonb,
    p_index int,
    p_family chain.families,
    p_names text[]
)
returns jsonb
language plpgsql
as $$
declare
    v_payload jsonb := p_event - 'event_id';
    v_name text;
    v_value jsonb;
    v_problem text;
begin
    if v_payload - p_names <> '{}' then
        perform chain._refuse_event(
            'LC003', p_index, chain._pointer(min(unknown)), format('is not a field of the family %s', p_family.family),
            format('Its fields are event_id, %s.', array_to_string(p_names, ', '))
        ) from jsonb_object_keys(v_payload - p_names) as unknown;
    end if;

    foreach v_name in array p_names loop
        v_value := v_payload -> v_name;
        if v_value is null or v_value = 'null' then
            v_problem := case when v_name = any(p_family.required) then 'is missing' end;
            if v_value is not null then
                v_payload := v_payload - v_name;
            end if;
        elsif p_family.fields ->> v_name = 'time' then
            v_value := to_jsonb(chain._utc(chain._parse_time(v_value #>> '{}')));
            v_problem := case when v_value is null then 'must be a time with an offset, like 2026-01-31T09:30:00Z' end;
            v_payload := v_payload || jsonb_build_object(v_name, v_value);
        else
            v_problem := case p_family.fields ->> v_name
                when 'text' then case
                    when jsonb_typeof(v_value) <> 'string' or octet_length(v_value #>> '{}') not between 1 and 1024
                        then 'must be a string of 1 to 1024 bytes'
                    when v_name = 'type' and not (v_value #>> '{}') ^@ any(p_family.type_prefixes)
                        then 'must start with one of ' || array_to_string(p_family.type_prefixes, ' ')
                end
                when 'list' then case
                    when jsonb_typeof(v_value) <> 'array' or v_value = '[]'
                        or v_value @? 'strict $[*] ? (@.type() != "string")'
                        then 'must be an array of one or more strings'
                end
                else case when jsonb_typeof(v_value) <> 'object' then 'must be an object' end
            end;
        end if;
        if v_problem is not null then
            perform chain._refuse_event(
                'LC003', p_index, chain._pointer(v_name), v_problem, 'Nothing was logged. Mend it and send all again.'
            );
        end if;
    end loop;
    return v_payload;
end;
$$;

comment on function chain._payload(jsonb, int, chain.families, text[]) is
'Checks an event against its family''s rules. Returns it without its id and its null fields, with times in UTC.';
