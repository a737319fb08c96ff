create or replace function chain._lock_for_archiving(p_family text)
returns chain.families
language plpgsql
as $$
declare
    v_family chain.families;
begin
    perform chain._require_read_committed();
    select * into v_family from chain.families
    where family = p_family and application is null and (select passing from chain.status where family = p_family)
    for no key update skip locked;
    -- Otherwise a hold could commit after we checked for holds and before we delete, and its events would go.
    lock table chain.holds in share mode;
    return v_family;
end;
$$;

comment on function chain._lock_for_archiving(text) is
'The family, locked against other archivers and against a change of retention. Null if busy, or if its status fails.';
