create or replace function chain._lock_active_epoch(
    p_family text
)
returns chain.epochs
language sql
as $$
    select * from chain.epochs where family = p_family and state = 'active' for share;
$$;

comment on function chain._lock_active_epoch(text) is
'The family''s active epoch, or null. The lock keeps it from closing until the caller''s transaction ends.';
