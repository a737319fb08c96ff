create or replace function chain._require_read_committed()
returns void
language plpgsql
stable
as $$
begin
    if not chain._is_read_committed() then
        raise exception 'this needs the isolation level read committed, to see what others commit while it waits'
            using errcode = 'LC007', hint = 'Start with BEGIN ISOLATION LEVEL READ COMMITTED.';
    end if;
end;
$$;

comment on function chain._require_read_committed() is
'Refuses a transaction whose snapshot may be older than the lock that it is about to take.';
