create or replace function chain._release_resources(p_hold_id uuid)
returns void
language sql
as $$
    delete from chain.holds where hold_id = p_hold_id and for_files;
$$;

comment on function chain._release_resources(uuid) is
'Undoes chain._hold_resources.';
