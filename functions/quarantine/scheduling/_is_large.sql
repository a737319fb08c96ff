create or replace function quarantine._is_large(p_size_bytes bigint) returns boolean
language sql
immutable
as $$
    select p_size_bytes > 4 << 20;
$$;

comment on function quarantine._is_large is 'Whether this many bytes need a worker''s slot for large files.';
