create or replace function chain.read_erasure(p_record_sha256 bytea)
returns text
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select record from chain.erasure_records where record_sha256 = p_record_sha256;
$$;

comment on function chain.read_erasure is
'The record that an anchor of the kind erasure commits to, or null.';
