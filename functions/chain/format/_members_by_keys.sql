-- `offset 0` keeps the planner from repeating the look-up at each place where the caller uses the value.
create or replace function chain._members_by_keys(
    p_object jsonb,
    p_keys text[],
    p_labels text[]
)
returns table (
    label text,
    value jsonb
)
language sql
immutable
as $$
    select label, p_object -> key from unnest(p_keys, p_labels) as wanted (key, label) offset 0;
$$;

comment on function chain._members_by_keys(jsonb, text[], text[]) is
'An object''s members in the order of the given keys, each under its key''s label. One that it lacks is null.';
