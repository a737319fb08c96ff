create or replace function quarantine.chain_status(
    p_family text,
    p_caller jsonb
)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set timezone = 'UTC'
as $$
begin
    perform quarantine._authorize(p_caller, 'audit');
    return chain._status_json(p_family);
end;
$$;

comment on function quarantine.chain_status(text, jsonb) is
'The status of one family, or of all.';
