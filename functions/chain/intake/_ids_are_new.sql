create or replace function chain._ids_are_new(p_ids uuid[])
returns boolean
language plpgsql
stable
as $$
begin
    return (select count(distinct id) from unnest(p_ids) as id) = cardinality(p_ids)
        and not exists (select from chain._all_events() where event_id = any(p_ids));
end;
$$;

comment on function chain._ids_are_new(uuid[]) is
'Whether no id comes twice or is in any chain. That is the usual case, and one pass through the index shows it.';
