create or replace function quarantine._metadata_digests(
    p_tenant text,
    p_metadata jsonb
)
returns setof uuid
language sql
stable
as $$
    select encode(substr(sha256(convert_to(concat_ws(e'\n', p_tenant, key, value), 'UTF8')), 1, 16), 'hex')::uuid
    from jsonb_each_text(p_metadata);
$$;

comment on function quarantine._metadata_digests is
'The keys under which quarantine.metadata_index has these pairs.';
