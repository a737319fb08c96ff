create or replace function chain._lock_active_epoch(p_family text)
returns chain.epochs
language plpgsql
as $$
declare
    v_epoch chain.epochs;
begin
    select * into v_epoch from chain.epochs where family = p_family and state = 'active' for share;
    return v_epoch;
end;
$$;

comment on function chain._lock_active_epoch(text) is
'The family''s active epoch, or nulls. The lock keeps it from closing until the caller''s transaction ends.';
