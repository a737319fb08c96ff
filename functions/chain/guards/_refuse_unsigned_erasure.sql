create or replace function chain._refuse_unsigned_erasure()
returns trigger
language plpgsql
as $$
begin
    if row(new.*)::chain.events is distinct from chain._stub(row(old.*)::chain.events, new.event_id) or not exists (
        select from chain.stubs join chain.erasure_records using (record_sha256, instance_id)
        where (instance_id, epoch, shard, seq) = (old.instance_id, old.epoch, old.shard, old.seq)
            and anchor_seq <= (chain._trusted_anchor(old.instance_id)).seq
    ) then
        raise exception 'chain.% keeps what was written: UPDATE is not allowed', tg_table_name
            using errcode = 'LC014', hint = 'Record a correction as a new event, or see `lazaretto erase`.';
    end if;
    return new;
end;
$$;

comment on function chain._refuse_unsigned_erasure is
'Lets an event change only into its stub, and only behind a confirmed anchor of the kind erasure.';
