create or replace function quarantine.console_families(
    p_caller jsonb
)
returns text[]
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    perform quarantine._authorize(p_caller, 'audit');
    return array(select family from chain.family_list order by family);
end;
$$;

comment on function quarantine.console_families is
'The names of the families whose events can be searched.';
