create or replace function quarantine.guard_scanning_off(p_may_skip boolean)
returns boolean
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_off boolean := (select not scanning from quarantine.policy);
begin
    if v_off and p_may_skip is not true then
        raise exception 'scanning is off by policy, so uploads would be served with no malware scan'
            using errcode = 'LZ901', hint = 'Run `lazaretto policy set scanning=true`. Outside '
                'LAZARETTO_ENV=development, only LAZARETTO_ALLOW_UNSCANNED=true accepts this hazard.';
    end if;
    return v_off;
end;
$$;

comment on function quarantine.guard_scanning_off is
'Called as a process starts. Returns whether scanning is off, and refuses that unless p_may_skip.';
