create or replace function chain._refuse_known_conflict(p_rows chain.staged[])
returns void
language plpgsql
set enable_seqscan = off -- A plan cached while the tables were small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    v_ids uuid[] := chain._event_ids(p_rows);
begin
    if chain._ids_are_new(v_ids) and not exists (select from chain.staged where event_id = any(v_ids)) then
        return;
    end if;
    perform chain._refuse_conflict(batch.id::int)
    from (
        select *, first_value(payload) over (partition by event_id order by id) as first_payload from unnest(p_rows)
    ) as batch
    where batch.payload <> coalesce(
        (select chained.payload from chain._find_event(batch.family, batch.tenant, batch.event_id) as chained limit 1),
        (
            select waiting.payload from chain._find_staged(batch.family, batch.tenant, batch.event_id) as waiting
            order by waiting.id limit 1
        ),
        batch.first_payload
    )
    order by batch.id;
end;
$$;

comment on function chain._refuse_known_conflict(chain.staged[]) is
'Refuses a batch in which an id has other content than it has in the chain, in staging, or earlier in the batch.';
