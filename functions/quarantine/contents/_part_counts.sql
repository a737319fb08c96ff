create or replace function quarantine._part_counts(p_parts jsonb)
returns jsonb
language sql
immutable
as $$
    select case when p_parts <> '[]' then jsonb_build_object(
        'parts', jsonb_array_length(jsonb_path_query_array(p_parts, '$[*] ? (@.listed == true).listed')),
        'unread_parts', jsonb_array_length(jsonb_path_query_array(p_parts, '$[*].unread ? (@ != null)'))
    ) else '{}' end;
$$;

comment on function quarantine._part_counts is
'All that an event says about a file''s parts. Their names could never be erased from the chain.';
