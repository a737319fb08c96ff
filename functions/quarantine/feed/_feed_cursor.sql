create or replace function quarantine._feed_cursor(
    p_tenant text,
    p_instance_id uuid,
    p_epoch int,
    p_positions bytea
)
returns text
language plpgsql
stable
as $$
declare
    c_version constant bytea := '\x01'::bytea;
    v_body bytea := c_version || uuid_send(p_instance_id) || int4send(p_epoch) || p_positions;
begin
    -- The checksum only tells a mistyped cursor, or another tenant's, apart from lost history. It is no credential.
    return chain._base64url(v_body || substr(sha256(v_body || convert_to(p_tenant, 'UTF8')), 1, 4));
end;
$$;

comment on function quarantine._feed_cursor(text, uuid, int, bytea) is
'Encodes an epoch and its shards'' positions as a tenant''s cursor, safe for a URL.';
