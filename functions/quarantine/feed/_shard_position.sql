-- The hash tells a chain that was rolled back and has grown again from the one that the reader saw.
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
