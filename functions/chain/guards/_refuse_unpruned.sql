create or replace function chain._refuse_unpruned()
returns trigger
language plpgsql
as $$
begin
    if (case tg_table_name
        when 'anchors' then chain._is_prunable(jsonb_populate_record(null::chain.anchors, to_jsonb(old)))
        else old.seq <= (select pruned_through from chain.instances where instance_id = old.instance_id)
    end) is not true then
        raise exception 'chain.% keeps what was written: DELETE is not allowed', tg_table_name
            using errcode = 'LC014', hint = 'Only chain.reap removes the rows of old anchors.';
    end if;
    return old;
end;
$$;

comment on function chain._refuse_unpruned is
'Lets an anchor''s row, and its attempts, be deleted only once they are pruned.';
