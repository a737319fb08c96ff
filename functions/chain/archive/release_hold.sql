create or replace function chain.release_hold(p_hold_id uuid)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    delete from chain.holds where hold_id = p_hold_id and not for_files;
    if not found then
        raise exception 'there is no hold % on events', p_hold_id using
            errcode = 'LC016', hint = 'See chain.hold_list. A legal hold ends with `lazaretto holds release`.';
    end if;
    perform chain._stage_system_event('hold.released', 'hold/' || p_hold_id, '{}');
end;
$$;

comment on function chain.release_hold(uuid) is
'Lifts a hold that chain.place_hold made.';
