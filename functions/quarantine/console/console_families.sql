create or replace function quarantine.console_families(p_caller jsonb)
returns text[]
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'audit');
begin
    return array(
        select family from chain.family_list
        where application is null and (family <> 'files' or v_caller.folders is null)
        order by family <> 'files', family
    );
end;
$$;

comment on function quarantine.console_families is
'The names of the families whose events this person can search. The first is the default.';
