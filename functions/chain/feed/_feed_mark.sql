-- The hash tells a chain that was rolled back and has grown again from the one that the reader saw.
create or replace function chain._feed_mark(
    p_seq bigint,
    p_hash bytea
)
returns bytea
language sql
immutable
as $$
    select int8send(p_seq) || substr(p_hash, 1, 4);
$$;

comment on function chain._feed_mark(bigint, bytea) is
'How far one shard has been read, in 12 bytes. A place in the feed is an epoch and one mark for each of its shards.';
