-- The hash shows whether the chain was rolled back and has grown again since the reader saw it.
create or replace function quarantine._shard_position(
    p_seq bigint,
    p_hash bytea
)
returns bytea
language sql
immutable
as $$
    select int8send(p_seq) || substr(p_hash, 1, 4);
$$;

comment on function quarantine._shard_position(bigint, bytea) is
'How far one shard has been read, in 12 bytes. A cursor holds an epoch and one such position for each of its shards.';
