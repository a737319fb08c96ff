create or replace function chain._is_read_committed()
returns boolean
language sql
stable
as $$
    select current_setting('transaction_isolation') in ('read committed', 'read uncommitted');
$$;

comment on function chain._is_read_committed() is
'Whether each statement of this transaction sees what was committed while it waited for a lock.';
