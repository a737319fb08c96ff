create or replace function chain._refuse_unarchived()
returns trigger
language plpgsql
set enable_seqscan = off -- A plan cached while the archive was small would go on reading every row.
as $$
begin
    if not exists (
        select from chain.archived_events
        where (family, instance_id, epoch, shard, seq, event_hash)
            = (old.family, old.instance_id, old.epoch, old.shard, old.seq, old.event_hash)
    ) then
        raise exception 'an event leaves chain.events only for the archive'
            using errcode = 'LC014', hint = 'Record a correction as a new event.';
    end if;
    return null;
end;
$$;

comment on function chain._refuse_unarchived() is
'Lets a live row be deleted only by a statement that archives it.';
