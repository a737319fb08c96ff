create or replace function chain._status_json(p_family text)
returns jsonb
language plpgsql
stable
as $$
begin
    if p_family is not null then
        perform chain._any_family(p_family);
        return (select to_jsonb(status.*) from chain.status where family = p_family);
    end if;
    return (
        select jsonb_build_object(
            'status', (array_agg(status.status order by array_position(
                '{breached, error, stale, unknown, verifying, healthy}', status.status
            )))[1],
            'passing', bool_and(passing),
            'backlog', sum(backlog),
            'families', jsonb_agg(to_jsonb(status.*) order by family)
        )
        from chain.status
    );
end;
$$;

comment on function chain._status_json(text) is
'One family''s status as the API shows it. Without a family: the worst status, the whole backlog, and every family.';
