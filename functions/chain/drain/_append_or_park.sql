create or replace function chain._append_or_park(
    p_epoch chain.epochs,
    p_shard int,
    p_rows chain.staged[]
)
returns void
language plpgsql
as $$
declare
    v_half int := cardinality(p_rows) / 2;
    v_canonical text[];
    v_conflicts bigint[];
begin
    v_canonical := chain._canonical_each(array(select payload from unnest(p_rows)));
    v_conflicts := chain._append_to_shard(p_epoch, p_shard, p_rows, v_canonical);
    if v_conflicts <> '{}' then
        insert into chain.parked select *, 'conflicting_id' from unnest(p_rows) where id = any(v_conflicts);
    end if;
exception when data_exception or program_limit_exceeded or not_null_violation then
    if v_half = 0 then
        insert into chain.parked select *, 'unchainable' from unnest(p_rows);
    else
        perform chain._append_or_park(p_epoch, p_shard, p_rows[:v_half]);
        perform chain._append_or_park(p_epoch, p_shard, p_rows[v_half + 1:]);
    end if;
end;
$$;

comment on function chain._append_or_park(chain.epochs, int, chain.staged[]) is
'Chains rows, and parks those that conflict. On an error, halves the batch until it finds the bad row, and parks that.';
