create or replace function quarantine._type_denied(
    p_media_type text,
    p_allowed text[],
    p_denied text[] default '{}'
)
returns boolean
language sql
immutable
as $$
    select p_denied && names or (p_allowed <> '{}' and not p_allowed && names)
    from (select array[p_media_type, split_part(p_media_type, '/', 1) || '/*']) as entries (names);
$$;

comment on function quarantine._type_denied is
'Whether the type is on the deny list, or missing from an allow list that is in use.';
