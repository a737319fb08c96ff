create or replace function chain._feed_seq(
    p_marks bytea,
    p_shard int
)
returns bigint
language sql
immutable
as $$
    -- Seven of the eight bytes, so that no cursor can overflow the sums.
    select ('x00' || encode(substr(p_marks, p_shard * 12 + 2, 7), 'hex'))::bit(64)::bigint;
$$;

comment on function chain._feed_seq(bytea, int) is
'The seq in one shard''s mark.';
