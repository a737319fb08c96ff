create or replace function chain._check_bounds(
    p_event jsonb,
    p_index int,
    p_policy chain.policy
)
returns int
language plpgsql
as $$
declare
    v_path text;
    v_bytes int := pg_column_size(p_event) / 8;
begin
    -- Cheap checks go first, so that nothing walks or prints a value that is far past a limit. In its binary form a
    -- value takes at most eight times the room of its text.
    if v_bytes <= p_policy.max_event_bytes then
        if p_event @? ('strict $.**{' || p_policy.max_event_depth + 1 || '}')::jsonpath then
            perform chain._refuse_event(
                'LC003', p_index, '', format('nests deeper than %s levels', p_policy.max_event_depth), 'Flatten it.'
            );
        end if;
        v_path := chain._unsafe_number(p_event);
        if v_path is not null then
            perform chain._refuse_event(
                'LC003', p_index, v_path, 'is a number that a double cannot hold exactly', 'Send it as a string.'
            );
        end if;
        v_bytes := octet_length(p_event::text);
    end if;
    if v_bytes > p_policy.max_event_bytes then
        perform chain._refuse_event(
            'LC004', p_index, '', format('is larger than %s bytes', p_policy.max_event_bytes),
            'Keep large content elsewhere, and log its digest.'
        );
    end if;
    return v_bytes;
end;
$$;

comment on function chain._check_bounds(jsonb, int, chain.policy) is
'Refuses an event that is too deep, too large or outside the number fence. Returns its size as text.';
