create or replace function chain._find_duplicates(p_rows chain.staged[])
returns boolean[]
language plpgsql
as $$
begin
    if chain._ids_are_new(chain._event_ids(p_rows)) then
        return null;
    end if;
    return array(
        select batch.payload = coalesce(
            (select payload from chain._find_event(batch.family, batch.tenant, batch.event_id) limit 1),
            case when row_number() over same_id > 1 then first_value(batch.payload) over same_id end
        )
        from unnest(p_rows) with ordinality as batch
        window same_id as (partition by batch.event_id, batch.tenant order by batch.ordinality)
        order by batch.ordinality
    );
end;
$$;

comment on function chain._find_duplicates(chain.staged[]) is
'For each row: null if its id is new, true if it repeats an event, and false if the id is taken by other content.';
