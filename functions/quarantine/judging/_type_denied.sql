create or replace function quarantine._type_denied(
    p_media_type text,
    p_type_names jsonb,
    p_allowed text[],
    p_denied text[] default '{}'
)
returns boolean
language plpgsql
immutable
as $$
declare
    v_names text[];
begin
    if coalesce(p_allowed, '{}') = '{}' and p_denied = '{}' then
        return false;
    end if;
    -- A star does not follow aliases, or image/* would admit PDF, which some programs call image/pdf.
    v_names := array[p_media_type, split_part(p_media_type, '/', 1) || '/*']
        || quarantine._json_strings(p_type_names -> p_media_type)
        || case when p_type_names -> p_media_type ? 'text/plain' then array['text/*'] end;
    return (p_denied && v_names or (p_allowed <> '{}' and not p_allowed && v_names)) is true;
end;
$$;

comment on function quarantine._type_denied is
'Whether the type, by any of its names, is on the deny list, or missing from an allow list that is in use.';
