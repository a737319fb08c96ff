create or replace function quarantine._position_seq(
    p_positions bytea,
    p_shard int
)
returns bigint
language sql
immutable
as $$
    -- Seven of the eight bytes, so that no cursor can overflow a bigint.
    select ('x00' || encode(substr(p_positions, p_shard * 12 + 2, 7), 'hex'))::bit(64)::bigint;
$$;

comment on function quarantine._position_seq(bytea, int) is
'The seq in one shard''s position.';
