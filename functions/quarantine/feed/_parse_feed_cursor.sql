create or replace function quarantine._parse_feed_cursor(
    p_tenant text,
    p_cursor text,
    out instance_id uuid,
    out epoch int,
    out positions bytea
)
language plpgsql
stable
as $$
declare
    v_bytes bytea;
begin
    -- 25 bytes, and 12 for each shard.
    if length(p_cursor) between 50 and 1058 and length(p_cursor) % 16 = 2 and p_cursor !~ '[^A-Za-z0-9_-]' then
        v_bytes := decode(translate(p_cursor, '-_', '+/') || '==', 'base64');
        instance_id := encode(substr(v_bytes, 2, 16), 'hex')::uuid;
        epoch := ('x' || encode(substr(v_bytes, 18, 4), 'hex'))::bit(32)::int;
        positions := substr(v_bytes, 22, length(v_bytes) - 25);
    end if;
    if quarantine._feed_cursor(p_tenant, instance_id, epoch, positions) is distinct from p_cursor then
        raise exception 'that is not a cursor of this tenant''s feed'
            using errcode = 'LZ050', hint = 'Pass a cursor unchanged, or start, or now.';
    end if;
end;
$$;

comment on function quarantine._parse_feed_cursor(text, text) is
'Decodes a cursor into its epoch and its shards'' positions, or refuses it.';
