create or replace function chain._all_new(
    p_ids uuid[]
)
returns boolean
language plpgsql
stable
as $$
begin
    return (select count(distinct id) from unnest(p_ids) as id) = cardinality(p_ids)
        and not exists (select from chain._retained() where event_id = any(p_ids));
end;
$$;

comment on function chain._all_new(uuid[]) is
'Whether no id comes twice or is in any chain. That is the usual case, and one pass through the index shows it.';
