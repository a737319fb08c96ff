create or replace function chain._check_bounds(
    p_event jsonb,
    p_index int,
    p_max_bytes int,
    p_max_depth int
)
returns int
language plpgsql
as $$
declare
    c_reserved constant text := '$serde_json::private::';
    v_path text;
    v_text text;
    v_bytes int := pg_column_size(p_event) / 8;
begin
    if jsonb_typeof(p_event) is distinct from 'object' then
        perform chain._refuse_event('LC003', p_index, '', 'must be a JSON object', 'Nothing was logged.');
    end if;

    -- Cheap checks go first, so that nothing walks or prints a value that is far past a limit. In its binary form a
    -- value takes at most eight times the room of its text.
    if v_bytes <= p_max_bytes then
        if p_event @? ('strict $.**{' || p_max_depth + 1 || '}')::jsonpath then
            perform chain._refuse_event(
                'LC003', p_index, '', format('nests deeper than %s levels', p_max_depth), 'Flatten it.'
            );
        end if;
        v_path := chain._unsafe_number(p_event);
        if v_path is not null then
            perform chain._refuse_event(
                'LC003', p_index, v_path, 'is a number that a double cannot hold exactly', 'Send it as a string.'
            );
        end if;
        v_text := p_event::text;
        v_bytes := octet_length(v_text);
        -- The library serde_json misreads an object with such a key, so the API and the auditor could not show it.
        if strpos(v_text, c_reserved) > 0 and jsonb_path_exists(
            p_event, 'strict $.** ? (@.type() == "object").keyvalue() ? (@.key starts with $reserved)',
            jsonb_build_object('reserved', c_reserved)
        ) then
            perform chain._refuse_event(
                'LC003', p_index, '', 'has a key that starts with ' || c_reserved, 'Rename the key.'
            );
        end if;
    end if;
    if v_bytes > p_max_bytes then
        perform chain._refuse_event(
            'LC004', p_index, '', format('is larger than %s bytes', p_max_bytes),
            'Keep large content elsewhere, and log its digest.'
        );
    end if;
    return v_bytes;
end;
$$;

comment on function chain._check_bounds(jsonb, int, int, int) is
'Refuses an event that is no object, too deep or too large, or has an inexact number or a reserved key. Returns its '
'size as text.';
