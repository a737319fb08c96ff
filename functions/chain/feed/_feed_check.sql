create or replace function chain._feed_check(
    p_epoch chain.epochs,
    p_marks bytea
)
returns void
language plpgsql
stable
as $$
declare
    v_marks bytea;
    v_cause text;
begin
    select string_agg(mark, '' order by shard), case when bool_or(mark is null and read < seq) then 'purged' end
    into v_marks, v_cause
    from chain.heads, chain._feed_seq(p_marks, shard) as read, chain._feed_mark_at(heads, read) as mark
    where (instance_id, epoch) = (p_epoch.instance_id, p_epoch.epoch);

    if v_marks is distinct from p_marks or length(p_marks) <> 12 * p_epoch.shard_count then
        v_cause := coalesce(v_cause, 'lost');
        raise exception 'the history at this cursor was %', v_cause using
            errcode = 'LZ051',
            detail = jsonb_build_object('cause', v_cause),
            hint = 'Take a cursor at now, list the files again, and go on from that cursor.';
    end if;
end;
$$;

comment on function chain._feed_check(chain.epochs, bytea) is
'Refuses a place unless the chain still has what was read up to it, and keeps all that follows.';
