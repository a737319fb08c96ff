create or replace function quarantine._check_feed_position(
    p_epoch chain.epochs,
    p_positions bytea
)
returns void
language plpgsql
stable
as $$
declare
    v_positions bytea;
    v_cause text;
begin
    select string_agg(pos, '' order by shard), case when bool_or(pos is null and read < seq) then 'purged' end
    into v_positions, v_cause
    from chain.heads, quarantine._position_seq(p_positions, shard) as read,
        quarantine._shard_position_at(heads, read) as pos
    where (instance_id, epoch) = (p_epoch.instance_id, p_epoch.epoch);

    if v_positions is distinct from p_positions or length(p_positions) <> 12 * p_epoch.shard_count then
        v_cause := coalesce(v_cause, 'lost');
        raise exception 'the history at this cursor was %', v_cause using
            errcode = 'LZ051',
            detail = jsonb_build_object('cause', v_cause),
            hint = 'Take a cursor at now, list the files again, and go on from that cursor.';
    end if;
end;
$$;

comment on function quarantine._check_feed_position(chain.epochs, bytea) is
'Refuses a cursor if the chain no longer has the events that it was at, or has purged later ones.';
