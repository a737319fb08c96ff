create or replace function chain._refuse_unanchored_purge()
returns trigger
language plpgsql
as $$
begin
    if exists (
        select from (select instance_id, epoch, shard, max(seq) as seq from removed group by 1, 2, 3) as last
        left join chain.heads using (instance_id, epoch, shard)
        where last.seq > chain._purge_limit(heads)
    ) then
        raise exception 'an event leaves the archive only behind a confirmed purge boundary'
            using errcode = 'LC014', hint = 'See chain.set_retention.';
    end if;
    return null;
end;
$$;

comment on function chain._refuse_unanchored_purge() is
'Lets archived rows be deleted only as far as an anchor says.';
