create or replace function quarantine._mismatch(
    p_declared_size bigint,
    p_declared_sha256 bytea,
    p_size_bytes bigint,
    p_sha256 bytea
)
returns text
language sql
immutable
as $$
    select case
        when p_size_bytes <> p_declared_size then 'size_mismatch'
        when p_sha256 <> p_declared_sha256 then 'checksum_mismatch'
    end;
$$;

comment on function quarantine._mismatch is
'How bytes differ from what their uploader declared, or null.';
