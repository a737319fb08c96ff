-- Nearly every id is new, which one pass through the index shows for the whole batch.
create or replace function chain._repeats(
    p_rows chain.staged[]
)
returns boolean[]
language plpgsql
as $$
declare
    v_ids uuid[] := array(select distinct event_id from unnest(p_rows));
begin
    if cardinality(v_ids) = cardinality(p_rows)
        and not exists (select from chain._retained() where event_id = any(v_ids))
    then
        return null;
    end if;
    return array(
        select batch.payload = coalesce(
            (select payload from chain._find(batch.family, batch.tenant, batch.event_id) limit 1),
            case when row_number() over same_id > 1 then first_value(batch.payload) over same_id end
        )
        from unnest(p_rows) with ordinality as batch
        window same_id as (partition by batch.event_id, batch.tenant order by batch.ordinality)
        order by batch.ordinality
    );
end;
$$;

comment on function chain._repeats(chain.staged[]) is
'By the place of each row: null if its id is new, true if it is a replay, and false if the id has other content.';
