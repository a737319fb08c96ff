create or replace function chain._members(p_object jsonb)
returns table (
    key text,
    label text,
    value jsonb
)
language sql
stable
as $$
    select key, to_json(key)::text || ':', value from jsonb_each(p_object)
    order by chain._utf16_order(key) collate "C";
$$;

comment on function chain._members(jsonb) is
'An object''s members in canonical order, each with its key written out as "key":.';
